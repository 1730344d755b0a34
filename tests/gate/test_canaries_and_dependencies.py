"""A canary is held against the versions beside it, and each dependency against a limit."""

import pytest

import meshhub
from tests.support.contract_meshes import finding, found
from tests.support.places import DEMO
from tests.support.records import call, cost, error, record
from tests.support.spans import agent, chat, span, trace, traces_file

CANARY, DEPENDENCY = ("check.canary", "shop"), ("check.max-dependency-failure-rate", "shop")


def ran(version, executions, fails_every=0, *, start=0, **fields):
    """Spread over ten hours. Of every so many, one fails."""

    def one(number):
        failure = {"status": "failed", "error": error("db.down")} if fails_every and not number % fails_every else {}
        own = record("shop", f"{version}-{number}", start=start + number * 36_000 / executions, **failure, **fields)
        return own | {"application": {"name": "shop", "version": version}}

    return map(one, range(executions))


def statuses(outcome):
    return {each["explanation"]["figure"]: each["status"] for each in outcome.result["findings"]}


def test_a_worse_figure_fails_and_says_where(write, check):
    write(*ran("1.0", 900, 30), *ran("1.1", 100, 5))
    outcome = check("--canary", "shop=v1.1")
    assert (outcome.status, statuses(outcome)) == (5, {"failureRate": "failed", "durationMs": "passed"})
    assert outcome.err.splitlines()[:3] == [
        "FAILED [check.canary] shop",
        "  finding: version 1.1 is worse than 1.0 over the 10 hours in which both ran:"
        " failure rate 20.0% against 3.3% (100 and 900 executions)",
        "  arises: more failures begin in shop, with db.down (+16.7 points)",
    ]
    with meshhub.load("hub") as hub:
        assert (hub.check(canary={"shop": "1.1"}).passed, hub.check(canary={"shop": "1.0"}).passed) == (False, True)


def test_an_equal_version_passes_and_a_dearer_one_fails(write, check):
    write(*ran("1.0", 1000, usd=0.01), *ran("1.1", 1000, usd=0.01))
    outcome = check("--canary", "shop=1.1", "--strict")
    assert (outcome.status, outcome.result["checked"]) == (0, 3)
    write(*ran("1.0", 1000, usd=0.01), *ran("1.1", 1000, usd=0.02))
    assert statuses(check("--canary", "shop=1.1"))["spendUsd"] == "failed"


@pytest.mark.parametrize(("executions", "start"), [(3, 0), (100, 86_400)])
def test_too_few_or_none_beside_it_is_nothing_to_check(write, check, executions, start):
    write(*ran("1.0", 100), *ran("1.1", executions, start=start))
    outcome = check("--canary", "shop=1.1")
    assert (outcome.status, outcome.result["outcome"]) == (5, "nothing-to-check")
    assert set(found(outcome, "unchecked")) == {CANARY}
    assert check("--canary", "shop=1.1", "--max-failure-rate", "1%").status == 0


@pytest.mark.parametrize(
    ("canary", "words"),
    [
        ("shop", "--canary 'shop' is not APP=VERSION"),
        ("shoq=1.0", "did you mean shop?"),
        ("shop=1.2", "shop 1.2 did not run; the versions that ran are 1.0"),
    ],
)
def test_a_canary_that_matches_nothing_is_an_error(write, check, canary, words):
    write(*ran("1.0", 1))
    outcome = check("--canary", canary, "--max-failure-rate", "1%")
    assert outcome.status == 2 and words in outcome.error["message"]


def test_the_dependency_that_fails_most_is_held_to_the_limit(write, check):
    calls = [call(f"s{n}", tool="search", status="failed" if n < 2 else "succeeded") for n in range(20)]
    calls += [call(f"m{n}", tool="mail", status="failed" if n < 1 else "succeeded") for n in range(4)]
    write(record("shop", "1", toolCalls=calls))
    assert check("--max-dependency-failure-rate", "25%", "--max-failure-rate", "0%", "--strict").status == 0
    limit = finding(check(config='[applications.shop]\nmax-dependency-failure-rate = "20%"'), *DEPENDENCY)
    assert (limit["status"], limit["value"]) == ("failed", 0.25)
    assert "1 of 4 calls of the tool mail, the highest of 2 dependencies" in limit["message"]


def test_a_models_failures_are_known_from_spans_and_not_from_records(write, check):
    write(record("shop", "1", spend={"totalUsd": 1, "trace": [cost("m", 1)]}))
    assert found(check("--max-dependency-failure-rate", "5%"), "unchecked") == [DEPENDENCY]
    spans = span(1, None, agent("clerk")), span(2, 1, chat(), at=(0, 1), error="busy"), span(3, 1, chat(9), at=(2, 3))
    traces_file("hub/traces.jsonl", trace("desk", *spans))
    assert finding(check("--max-dependency-failure-rate", "5%"), DEPENDENCY[0], "desk")["value"] == 0.5


def test_a_canary_on_traces_alone_is_not_held_up_by_contracts(cli):
    def codes(*options):
        outcome = cli("check", DEMO.parent / "traces", "--canary", "storefront=2.4.0", "--strict", "--json", *options)
        return {each["code"] for each in outcome.result["findings"]}

    assert codes() == {"check.canary"}
    assert "check.undescribed-caller" in codes(DEMO.parent / "tools" / "deployed")
