"""A limit passes only on a figure that is known, and is accepted only up to a ceiling and for a while."""

import pytest

from tests.support.contract_meshes import bank, finding, found, shop
from tests.support.declared import a2a_import, snapshot
from tests.support.records import call, origin, record

RATE, SPEND = ("check.max-failure-rate", "shop"), ("check.max-daily-spend", "shop")


def accept(code, ceiling):
    return f'[[accept]]\ncode="{code}"\napplication="shop"\nreason="a vendor"\nceiling={ceiling}\nexpires=2026-11-01\n'


def spending(usd, source):
    line = {"caller": "agent", "model": "m", "inputTokens": 1, "outputTokens": 1, "costUsd": 0, "costSource": source}
    return record("shop", "s", spend={"totalUsd": usd, "trace": [line]})


def failing(failed, of, **fields):
    ends = [{"status": "failed", **fields}] * failed + [{}] * (of - failed)
    return [record("shop", str(number), **each) for number, each in enumerate(ends)]


@pytest.mark.parametrize(
    ("usd", "source", "status"),
    [(1, "api", "passed"), (1, "unpriced", "unchecked"), (0, "unknown", "unchecked"), (2, "unpriced", "failed")],
)
def test_unpriced_calls_leave_a_budget_unchecked_unless_it_is_already_passed(write, check, usd, source, status):
    write(spending(usd, source))
    limit = finding(check("--max-daily-spend", "1"), *SPEND)
    assert (limit["status"], "1 unpriced model call" in limit["message"]) == (status, source != "api")


@pytest.mark.parametrize(("of", "rate"), [(4, 0.75), (3, 1)])
def test_a_failure_without_an_end_still_counts(write, check, of, rate):
    write(*failing(3, of, seconds=None))
    assert finding(check("--max-failure-rate", "10%"), *RATE)["value"] == rate


@pytest.mark.parametrize(
    ("ceiling", "now", "status"),
    [('"25%"', "2026-10-31", "accepted"), ('"24%"', "2026-10-31", "failed"), ('"25%"', "2026-11-01", "failed")],
)
def test_a_failed_limit_is_accepted_up_to_its_ceiling_until_it_expires(write, check, ceiling, now, status):
    write(*failing(1, 4))
    outcome = check("--max-failure-rate", "5%", "--now", now, "--strict", config=accept(RATE[0], ceiling))
    assert (finding(outcome, *RATE)["status"], outcome.status) == (status, 5 * (status == "failed"))
    assert f"a vendor (up to {ceiling[1:3]}.0%, until 2026-11-01" in outcome.err


def test_an_acceptance_covers_no_figure_that_is_not_known_and_is_stale_once_the_limit_holds(write, check):
    write(spending(2, "unpriced"))
    for limit in ("1", "3"):
        outcome = check("--max-daily-spend", limit, "--now", "2026-10-20", config=accept(SPEND[0], 5))
        assert found(outcome, "unchecked") == [SPEND]
    write(spending(2, "api"))
    outcome = check("--max-daily-spend", "3", config=accept(SPEND[0], 5))
    assert found(outcome, "unchecked") == [("check.stale-acceptance", "shop")]


@pytest.mark.parametrize(
    ("config", "words"),
    [
        (accept(RATE[0], '"9%"').replace("ceiling", "# "), "has no ceiling"),
        (accept(RATE[0], '"9%"').replace("expires", "# "), "has no expires"),
        (accept(RATE[0], 9), "accept[0].ceiling '9'"),
        (accept(RATE[0], '"off"'), "cannot be off"),
        (accept("check.undescribed-caller", 1), "only for the check.max-"),
    ],
)
def test_an_acceptance_without_bounds_is_refused(write, check, config, words):
    write(*failing(1, 4))
    assert words in check(config=config).error["message"]


def test_masked_ids_are_warned_of_and_do_not_fail_a_strict_gate(write, check):
    caller = record("shop", "s", toolCalls=[call("7c1f-<phone>:1", ("bank", "b"))])
    write(shop(), bank(), caller, record("bank", "b", origin=origin("shop", "s", "7c1f-4411:1")))
    outcome = check("--strict")
    assert (outcome.status, "1 id masked" in outcome.envelope["warnings"][0]) == (0, True)


def test_a_foreign_agent_is_held_to_no_limit(write, check):
    asked = call("k") | {"remote": {"application": "weather", "executionId": "t", "mesh": False}}
    write(snapshot("shop", imports=[a2a_import(None, client="weather")]), record("shop", "s", toolCalls=[asked]))
    assert check("--max-undeclared-calls", "0", "--max-failure-rate", "0%", "--strict").status == 0
