"""`changes` finds what was planted, says what coincides, and is quiet about the rest."""

import csv

import pytest

from benchmarks.changes import NEAR, changes_in_steady_mesh, misplacements
from benchmarks.generate.steady import PLANTED, TRAFFIC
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
    assert sum(each is not None and each <= NEAR for each in misplacements(figure, 20, 1, "independent")) >= 17


@pytest.mark.parametrize(
    ("traffic", "figure"),
    [
        pytest.param("one-session", "failureRate", marks=pytest.mark.long),
        pytest.param("dependencies", "p95DurationMs", marks=pytest.mark.long),
        ("retries", "failureRate"),
        pytest.param("conversations", "spendPerExecutionUsd", marks=pytest.mark.long),
        pytest.param("bursts", "p95DurationMs", marks=pytest.mark.long),
        pytest.param("wandering", "p95DurationMs", marks=pytest.mark.long),
    ],
)
def test_a_planted_change_is_found_among_executions_that_are_not_independent(traffic, figure):
    assert sum(each is not None for each in misplacements(figure, 10, 1, traffic)) >= 8


@pytest.mark.parametrize(("trials", "least"), [(10, 8), pytest.param(200, 176, marks=pytest.mark.long)])
def test_failures_in_conversations_are_found_nearly_as_often_as_the_data_allows(trials, least):
    """A test that is told how the data was made finds 97 in 100. Counting every failure alike finds about 70."""
    assert sum(each is not None for each in misplacements("failureRate", trials, 2, "conversations")) >= least


@pytest.mark.parametrize(
    ("traffic", "applications"),
    [
        *((each, 6) for each in ("bursts", "conversations", "retries", "wandering")),
        *(pytest.param(each, 40, marks=pytest.mark.long) for each in TRAFFIC),
    ],
)
def test_a_steady_mesh_is_quiet(traffic, applications):
    assert changes_in_steady_mesh(1, traffic, applications) == []


def together(application, hour, count, fields):
    """Executions a minute apart from this hour on."""
    return [
        record(application, f"{application}-more{hour}.{n}", **{"start": hour * HOUR + 60 * n, "usd": 0.01} | fields(n))
        for n in range(count)
    ]


def test_one_conversation_or_request_or_retried_call_that_fails_is_no_change():
    fanned = together("fanned", 100, 30, lambda n: DOWN | {"origin": origin("front", "f", f"k{n}")})
    calls = [call(f"k{n}", ("fanned", each["executionId"])) for n, each in enumerate(fanned)]
    records = [record("front", "f", start=100 * HOUR, toolCalls=calls), *fanned]
    records += together("chat", 100, 15, lambda n: DOWN | {"threadId": "unlucky"})
    records += together("retried", 100, 5, lambda n: DOWN)
    records += together("strangers", 100, 15, lambda n: DOWN | {"threadId": f"t{n}"})
    for name in ("fanned", "chat", "retried", "strangers"):
        records += hourly(name, each=1)
    assert [each["application"] for each in asked_of("changes", *records)] == ["strangers"]


def test_two_retried_requests_in_a_quiet_application_are_no_change_but_as_many_lone_failures_are():
    retried = hourly("retried", hours=[hour for hour in range(240) if hour not in (100, 101)], each=1)
    retried += [each for hour in (100, 101) for each in together("retried", hour, 4, lambda n: DOWN)]
    down = hourly("down", lambda hour: DOWN if 100 <= hour < 108 else {}, each=1)
    assert [each["application"] for each in asked_of("changes", *retried, *down)] == ["down"]


@pytest.mark.parametrize("session", [lambda hour: "main", lambda hour: f"day-{hour // 24}"])
def test_a_session_id_that_all_traffic_shares_hides_no_outage(session):
    records = hourly("a", lambda hour: {"threadId": session(hour)} | (DOWN if 100 <= hour < 110 else {}))
    assert told(asked_of("changes", *records)) == [("a", "failureRate", at(100 * HOUR), at(110 * HOUR), True)]


def test_several_short_outages_are_each_told():
    records = hourly("a", lambda hour: DOWN if hour in (30, 101, 190) else {}, each=12)
    assert sorted(each["at"] for each in asked_of("changes", *records)) == [at(each * HOUR) for each in (30, 101, 190)]


@pytest.mark.parametrize(
    ("workflow", "size", "bad_nights"),
    [("flow", 30, range(5, 10)), ("flow", 30, range(8, 10)), ("batch", 3, range(4, 10)), ("batch", 30, range(9, 10))],
)
def test_a_nightly_batch_that_starts_to_fail_has_not_ended(workflow, size, bad_nights):
    records = hourly("a", hours=[hour for hour in range(240) if hour % 24 != 17], each=2)
    for night in range(10):
        fields = {"workflow": workflow} | (DOWN if night in bad_nights else {})
        records += together("a", 24 * night + 17, size, lambda n, fields=fields: fields)
    first = at((24 * bad_nights[0] + 17) * HOUR)
    assert told(asked_of("changes", *records)) == [("a", "failureRate", first, None, True)]


def test_a_batch_that_recovered_has_ended_and_one_that_always_failed_is_no_change():
    records = [*hourly("mended", each=2), *hourly("hopeless", each=2)]
    for night in range(10):
        batch = {"workflow": "batch"}
        records += together("hopeless", 24 * night + 17, 20, lambda n, batch=batch: batch | DOWN)
        fields = batch | (DOWN if 4 <= night < 7 else {})
        records += together("mended", 24 * night + 17, 20, lambda n, fields=fields: fields)
    assert told(asked_of("changes", *records)) == [("mended", "failureRate", at(113 * HOUR), at(185 * HOUR), True)]


def two_workflows(heavy_each_hour, heavy):
    """Five executions an hour, of which some are of the workflow `heavy`, with the fields that it gives."""
    records = hourly("a", each=5)
    for number, each in enumerate(records):
        hour, turn = divmod(number, 5)
        if turn < heavy_each_hour(hour):
            records[number] = record("a", each["executionId"], "heavy", start=hour * HOUR + turn, **heavy(hour, turn))
    return records


def test_a_shift_between_unchanged_workflows_is_a_mix_and_not_worse():
    def heavy(hour, turn):
        return {"usd": 0.1} | (DOWN if (hour + turn) % 3 == 0 else {})

    changes = asked_of("changes", *two_workflows(lambda hour: 1 if hour < 120 else 4, heavy))
    assert {(each["figure"], each["isWorse"]) for each in changes} == {
        ("failureRate", False),
        ("spendPerExecutionUsd", False),
    }
    for each in changes:
        assert each["after"]["value"] > 2 * each["before"]["value"]
        assert [(it["kind"], it["from"], it["to"]) for it in each["coincides"]] == [("mix", "flow", "heavy")]


@pytest.mark.parametrize("heavy_before", [0, 1])
def test_a_workflow_that_is_new_or_got_worse_as_it_grew_is_no_mix(heavy_before):
    def heavy(hour, turn):
        return {"usd": 0.01} | (DOWN if (hour + turn) % (10 if hour < 120 else 2) == 0 else {})

    changes = asked_of("changes", *two_workflows(lambda hour: heavy_before if hour < 120 else 4, heavy))
    assert [(each["figure"], each["isWorse"]) for each in changes] == [("failureRate", True)]


@pytest.mark.parametrize(
    ("fields", "every", "figure"), [(DOWN, 4, "failureRate"), ({"seconds": 9}, 1, "p95DurationMs")]
)
def test_a_version_with_a_tenth_of_the_traffic_coincides_with_what_it_causes(fields, every, figure):
    """One execution in 50 fails anyway."""
    records = []
    for number in range(2400):
        hour, is_canary = number // 10, number >= 1400 and number % 10 == 0
        own = fields if is_canary and hour % every == 0 else DOWN if number % 50 == 7 else {}
        records.append(record("a", f"e{number}", start=hour * HOUR + number % 10, **own))
        records[-1]["application"]["version"] = "2" if is_canary else "1"
    (change,) = asked_of("changes", *records)
    assert told([change]) == [("a", figure, at(140 * HOUR), None, True)]
    assert (change["coincides"][0]["kind"], change["coincides"][0]["to"]) == ("version", "2")


def test_a_dependency_that_fails_or_slows_is_a_change_while_no_execution_does():
    def calls(hour):
        search = call("s", tool="search", status="failed" if 100 <= hour < 112 else "succeeded")
        ends = {"slow": 0.9 if hour >= 150 else 0.3, "tiny": 0.003 if hour >= 150 else 0.001}
        return {
            "toolCalls": [search, *(call(it, tool=it, startedAt=at(0), endedAt=at(end)) for it, end in ends.items())]
        }

    down, slow = changes = asked_of("changes", *hourly("a", calls))
    assert told(changes) == [
        ("a", "dependencyFailureRate", at(100 * HOUR), at(112 * HOUR), True),
        ("a", "dependencyP95Ms", at(150 * HOUR), None, True),
    ]
    assert (down["dependency"], down["after"]) == ("search", {"value": 1, "size": 48})
    assert (slow["dependency"], slow["before"]["value"], slow["after"]["value"]) == ("slow", 300, 900)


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


def test_a_conversation_that_trails_on_past_the_files_end_stops_no_traffic():
    trailing = hourly("chat", hours=range(240, 260, 2), each=1)
    assert asked_of("changes", *hourly("chat"), *trailing, *hourly("other")) == []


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
