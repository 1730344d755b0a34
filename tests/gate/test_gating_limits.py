import pytest

from meshhub.gate.policy import read_limit
from tests.support.contract_meshes import bank, finding, found, shop
from tests.support.declared import eval_run
from tests.support.records import at, call, origin, record

DAY = 86_400


@pytest.fixture
def busy(write):
    """Of 20 that ended, 3 failed, and they took 1 to 20 s. One is paused. One day cost $0.20, the next $0.30."""
    ended = [
        record("shop", f"s{n}", seconds=n, usd=0.01, status="failed" if n <= 3 else "finished") for n in range(1, 21)
    ]
    stray = [call("k1", ("bank", "b"), tool="back-door"), call("k2", ("post", "p")), call("k3", ("bank", "c"))]
    paused = record("shop", "p", start=DAY, seconds=None, usd=0.3, status="paused", toolCalls=stray)
    runs = [
        eval_run("shop", "first", passed=(0, 0, 0), ended=60),
        eval_run("shop", "first", passed=(3, 2, 0), ended=120),
        eval_run("shop", "second", passed=(3, 1)),
    ]
    write(shop(), *ended, paused, *runs)


@pytest.mark.parametrize(
    ("name", "value", "at_the_limit", "just_below"),
    [
        ("max-failure-rate", 3 / 20, "15%", "14.99%"),
        ("max-p95", 19_000, "19s", "18999ms"),
        ("max-daily-spend", 0.3, "$0.30", "0.2999"),
        ("max-lost-pass-hat-k", 3, "3", "2"),
        ("max-undeclared-calls", 2, "2", "1"),
        ("max-record-age", 2 * DAY * 1000, "2d", "47.99h"),
    ],
)
def test_a_figure_passes_at_its_limit_and_fails_past_it(busy, check, name, value, at_the_limit, just_below):
    passing, failing = (check(f"--{name}", limit, "--now", at(3 * DAY)) for limit in (at_the_limit, just_below))
    assert (passing.status, found(passing, "passed")) == (0, [(f"check.{name}", "shop")])
    assert (failing.status, found(failing, "failed")) == (5, [(f"check.{name}", "shop")])
    assert finding(failing, f"check.{name}", "shop")["value"] == value


def test_an_applications_own_limit_beats_the_flag_which_beats_the_files_default(busy, check):
    def status(config, *flags):
        return check(*flags, config=config).status

    assert status('[limits]\nmax-p95 = "1s"') == 5
    assert status('[limits]\nmax-p95 = "1s"', "--max-p95", "1min") == 0
    assert status('[applications.shop]\nmax-p95 = "1s"', "--max-p95", "1min") == 5
    assert status('[limits]\nmax-p95 = "1s"\nmax-daily-spend = 1\n[applications.shop]\nmax-p95 = "off"') == 0


@pytest.mark.parametrize(
    "flag", ["--max-failure-rate=0%", "--max-p95=1s", "--max-lost-pass-hat-k=0", "--max-undeclared-calls=0"]
)
def test_a_figure_with_nothing_behind_it_is_not_taken_for_zero(write, check, flag):
    write(record("shop", "s", seconds=None, status="paused"), eval_run("shop", passed=()), bank())
    outcome = check(flag)
    assert (outcome.status, outcome.result["outcome"]) == (5, "nothing-to-check")
    assert [name for _, name in found(outcome, "unchecked")] == ["bank", "shop"]


def test_undeclared_calls_that_only_receivers_saw_can_fail_but_not_pass(write, check):
    write(shop(), record("post", "p", origin=origin("shop", "s", "k")))
    statuses = [finding(check(f"--max-undeclared-calls={n}"), "check.max-undeclared-calls", "shop") for n in (0, 1)]
    assert [each["status"] for each in statuses] == ["failed", "unchecked"]


def test_an_application_that_exports_nothing_is_too_old(write, check):
    write(shop(to="post"))
    code = "check.max-record-age"
    outcome = check("--max-record-age", "1w")
    assert found(outcome, "failed") == [(code, "shop")]
    assert (code, "post") in found(outcome, "unchecked")
    assert found(check(config='[applications.post]\nmax-record-age = "1w"'), "failed") == [(code, "post")]


def test_a_record_from_the_future_does_not_keep_an_application_fresh(write, check):
    write(record("shop", "old"), record("shop", "odd", start=900 * DAY), record("bank", "skewed", start=5 * DAY + 60))
    outcome = check("--max-record-age", "1d", "--now", at(5 * DAY))
    assert outcome.result["now"] == at(5 * DAY)
    assert finding(outcome, "check.max-record-age", "shop")["value"] == 5 * DAY * 1000
    assert finding(outcome, "check.max-record-age", "bank")["value"] == 0
    assert found(outcome, "unchecked") == [("check.future-records", "shop")]


def test_a_limit_for_an_application_that_is_not_there_fails(write, check):
    write(shop(), bank())
    outcome = check(config='[applications.shops]\nmax-p95 = "1s"')
    assert outcome.status == 5
    assert "did you mean shop?" in finding(outcome, "check.unknown-application", "shops")["message"]


def test_limits_still_hold_with_a_candidate(busy, check):
    assert found(check("--max-p95", "1s", "--candidate", "hub/000.json"), "failed") == [("check.max-p95", "shop")]


@pytest.mark.parametrize(
    ("name", "text", "limit"),
    [
        ("max-failure-rate", "2.5%", 0.025),
        ("max-failure-rate", " 7\u00a0% ", 0.07),
        ("max-failure-rate", "0", 0),
        ("max-p95", "1.5 MIN", 90_000),
        ("max-p95", ".25s", 250),
        ("max-record-age", "2 weeks", 14 * DAY * 1000),
        ("max-daily-spend", "12.50 USD", 12.5),
        ("max-daily-spend", "0.005", 0.005),
        ("max-undeclared-calls", "OFF", None),
    ],
)
def test_limits_are_read_as_typed(name, text, limit):
    assert read_limit(name, text) == limit


@pytest.mark.parametrize(
    ("flag", "words"),
    [
        ("--max-failure-rate=5", "fraction or a percentage"),
        ("--max-failure-rate=0.5", "fraction or a percentage"),
        ("--max-failure-rate=101%", "from 0% to 100%"),
        ("--max-failure-rate=2,5%", "comma"),
        ("--max-failure-rate=nan", "not a percentage"),
        ("--max-failure-rate=", "not a percentage"),
        ("--max-p95=2000", "units"),
        ("--max-p95=1.500ms", "decimals or thousands"),
        ("--max-p95=-1s", "not a duration"),
        ("--max-record-age=3m", "minutes or months"),
        ("--max-daily-spend=inf", "US dollars"),
        ("--max-daily-spend=1,000", "comma"),
        ("--max-daily-spend=€5", "US dollars"),
        ("--max-undeclared-calls=1.5", "whole number"),
        ("--now=2026-10-16T09:00", "without a zone"),
    ],
)
def test_a_doubtful_spelling_is_refused(check, flag, words):
    outcome = check(flag)
    assert (outcome.status, outcome.error["code"]) == (2, "usage.option-value")
    assert outcome.error["message"].startswith(flag.partition("=")[0])
    assert words in outcome.error["message"]
