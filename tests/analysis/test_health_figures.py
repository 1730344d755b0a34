"""An application's health comes from its root executions and the latest run of each suite."""

from pathlib import Path

import meshhub
from tests.support.declared import eval_run, save
from tests.support.loading import asked, asked_of
from tests.support.records import at, call, child, export, record, step


def health(*records):
    [only] = asked_of("health", *records)
    return only["records"]


def test_statuses_are_counted_and_the_rate_is_over_those_that_ended():
    ended = [record("app", status, status=status) for status in ("finished", "failed", "cancelled", "brand-new")]
    found = health(*ended, record("app", "p", status="paused", seconds=None, children=[child("c", status="failed")]))
    assert [found[key] for key in ("executions", "failed", "cancelled", "paused", "failureRate")] == [5, 1, 1, 1, 1 / 4]


def test_with_no_end_the_rate_is_zero_and_there_is_no_p95():
    found = health(record("app", "e", status="paused", seconds=None))
    assert (found["failureRate"], "p95DurationMs" in found) == (0, False)


def test_a_failed_execution_has_ended_even_with_no_end_time():
    failed = [record("app", str(number), status="failed", seconds=None) for number in range(3)]
    with meshhub.load(export(Path("a.jsonl"), *failed, record("app", "fine")), cache=False) as hub:
        assert hub.health[0].records.failure_rate == 3 / 4
        for view in ("health", "daily_health"):
            assert hub.sql(f"select ended, failure_rate from {view}").fetchall() == [(4, 3 / 4)]


def test_p95_is_the_nearest_rank_for_every_count_up_to_200():
    records = [record(f"{n:03}", str(rank), seconds=rank) for n in range(1, 201) for rank in range(n, 0, -1)]
    found = [each["records"]["p95DurationMs"] for each in asked_of("health", *records)]
    assert found == [-(-95 * n // 100) * 1000 for n in range(1, 201)]


def test_negative_durations_are_left_out_and_zero_is_not():
    skewed = [record("app", f"e{n}", seconds=-1) for n in range(40)]
    assert health(*skewed, record("app", "e", seconds=0))["p95DurationMs"] == 0


def test_spend_is_the_roots_own_by_the_utc_day_of_its_start():
    found = health(
        record("app", "1", usd=4, startedAt="2026-10-16T19:00:00-05:00"),
        record("app", "2", usd=0.1, startedAt="2026-10-17T01:59:59.999+02:00"),
        record("app", "3", usd=0.2, seconds=86400, steps=[step(usd=0.1)], children=[child("c", usd=0.1)]),
    )
    assert found["spendByDay"] == [{"day": "2026-10-16", "usd": 0.3}, {"day": "2026-10-17", "usd": 4}]
    assert found["spendUsd"] == 4.3


def test_limit_and_mesh_codes_count_once_an_execution_wherever_among_its_causes():
    error = None
    for code in ("mesh.hops", "limit.budget", "limited", "limit.budget", "tool.failed"):
        error = {"code": code, "cause": error}
    below = {"error": {"code": "limit.steps"}}
    others = {"steps": [step(**below)], "toolCalls": [call("k", **below)], "children": [child("c", **below)]}
    found = health(record("app", "1", error=error), record("app", "2", error={"code": "limit.budget"}, **others))
    assert found["errorCodes"] == {"limit.budget": 2, "mesh.hops": 1}


def test_an_application_with_only_eval_runs_has_suites_and_no_records():
    save(Path("new.json"), eval_run("app", passed=(3, 3, 1, 0), ended=2))
    save(Path("old.json"), eval_run("app", ended=1))
    suite = {"suite": "suite", "workflow": "flow", "file": "new.json", "endedAt": at(2)}
    counts = {"cases": 4, "passAtK": 3, "passHatK": 2, "unstable": 1, "runs": 3}
    assert asked("health", ".") == [{"application": "app", "suites": [suite | counts]}]
