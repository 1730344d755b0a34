"""`changes` finds what was planted, says what coincides, and is quiet about the rest."""

import csv

import pytest

from benchmarks.changes import NEAR, changes_in_steady_mesh, misplacements
from benchmarks.generate.steady import PLANTED
from tests.support.loading import asked_of
from tests.support.places import DEMO
from tests.support.records import at, call, cost, error, origin, record

HOUR = 3600
DOWN = {"status": "failed", "error": error("model.unavailable")}


def hourly(application, fields=lambda hour: {}, hours=range(240), each=4):
    """Ten days of executions that take a second and cost a cent, but for the `fields` of their hour."""
    return [
        record(application, f"{application}{hour}.{n}", **{"start": hour * HOUR + n, "usd": 0.01} | fields(hour))
        for hour in hours
        for n in range(each)
    ]


def told(changes):
    return [(each["application"], each["figure"], each["at"], each.get("endedAt"), each["isWorse"]) for each in changes]


@pytest.mark.parametrize("figure", PLANTED)
def test_a_planted_change_is_found_and_placed(figure):
    """At the promised 19 in 20, a sample of 20 has 17 or more 98 times in 100. The benchmark takes a larger one."""
    assert sum(each is not None and each <= NEAR for each in misplacements(figure, 20, seed=1)) >= 17


def test_a_steady_mesh_is_quiet():
    assert changes_in_steady_mesh(seed=1) == []


def test_a_release_coincides_and_worse_comes_first():
    records = hourly("a", lambda hour: {"seconds": 3, "usd": 0.005} if hour >= 100 else {})
    for each in records:
        each["application"]["version"] = "2" if each["startedAt"] >= at(100 * HOUR) else "1"
    slower, cheaper = changes = asked_of("changes", *records)
    start = at(100 * HOUR)
    assert told(changes) == [
        ("a", "p95DurationMs", start, None, True),
        ("a", "spendPerExecutionUsd", start, None, False),
    ]
    assert (slower["before"], slower["after"]) == ({"value": 1000, "size": 400}, {"value": 3000, "size": 560})
    assert cheaper["coincides"] == [{"kind": "version", "application": "a", "from": "1", "to": "2", "at": start}]


def test_an_outage_that_passed_with_its_caller_under_it():
    """Its failures are quick, which is not called an improvement."""
    receivers = hourly("back", lambda hour: DOWN | {"seconds": 0.1} if 100 <= hour < 130 else {})
    callers = hourly("front", lambda hour: DOWN if 100 <= hour < 130 else {})
    for caller, receiver in zip(callers, receivers, strict=True):
        outcome = DOWN if receiver["status"] == "failed" else {}
        caller["toolCalls"] = [call(caller["executionId"], ("back", receiver["executionId"]), **outcome)]
        receiver["origin"] = origin("front", caller["executionId"], caller["executionId"])
    changes = asked_of("changes", *callers, *receivers)
    assert told(changes) == [(name, "failureRate", at(100 * HOUR), at(130 * HOUR), True) for name in ("back", "front")]
    assert [each.get("source") for each in changes] == [None, "back"]
    assert [(each["kind"], each["to"]) for each in changes[0]["coincides"]] == [("cause", "model.unavailable")]


def test_a_new_tenant_coincides():
    records = hourly("a", lambda hour: {"usd": 0.05, "tenantId": "whale"} if hour >= 200 else {})
    (change,) = asked_of("changes", *records)
    assert [(each["kind"], each["to"]) for each in change["coincides"]] == [("tenant", "whale")]


def test_traffic_that_stops_while_others_run():
    changes = asked_of("changes", *hourly("stays"), *hourly("stops", hours=range(200)))
    assert told(changes) == [("stops", "traffic", at(199 * HOUR + 3), None, True)]


def test_a_hole_in_all_the_files_is_not_traffic_that_stopped():
    early = hourly("early", hours=[*range(190), *range(220, 240)])
    late = hourly("late", hours=[*range(195), *range(220, 240)])
    assert asked_of("changes", *early, *late) == []


def test_nights_a_slow_nightly_hour_and_unpriced_calls_are_no_changes():
    by_day = hourly("office", hours=[hour for hour in range(240) if hour % 24 < 9], each=10)
    nightly = hourly("batch", lambda hour: {"seconds": 30} if hour % 24 in (16, 17) else {})
    unknown = {"spend": {"totalUsd": 0.001, "trace": [cost("new", 0, source="unpriced")]}}
    assert asked_of("changes", *by_day, *nightly, *hourly("moved", lambda hour: unknown if hour >= 100 else {})) == []


def test_the_command_on_the_demo(cli, small):
    rows = list(csv.DictReader(cli("changes", DEMO, "--format", "csv").out.splitlines()))
    outage = [
        (row["application"], row["source"])
        for row in rows
        if row["figure"] == "failureRate" and row["application"] != "storefront"
    ]
    assert outage[0] == ("shipping", "") and set(outage[1:]) == {("orders", "shipping"), ("support-desk", "shipping")}
    assert (rows[0]["at"][:10], rows[0]["ended_at"][:10]) == ("2026-10-12", "2026-10-16")
    dearer = {row["application"]: row for row in rows if row["figure"] == "spendPerExecutionUsd"}
    assert {name: row["at"][:10] for name, row in dearer.items()} == {
        "orders": "2026-10-14",
        "storefront": "2026-10-12",
    }
    assert "model " in dearer["orders"]["coincides"]
    assert "└ orders" in cli("changes", DEMO).out
    assert cli("changes", DEMO, "--json").result["changes"] == cli("show", DEMO, "--json").result["changes"]
    assert cli("changes", small).out.startswith("No change found\n")
