"""The generator repeats to the byte, and the demo holds everything that its README points at."""

import json
from collections import Counter, defaultdict
from datetime import timedelta

import pytest

from benchmarks.generate.__main__ import main as generate
from benchmarks.generate.folder import write_hub
from benchmarks.generate.situations import situation_mesh, with_more_tenants
from benchmarks.traces.folder import write_traces
from meshhub.analysis.suites import latest_suites
from meshhub.common.times import parse_time
from meshhub.contracts.federation import check_contracts
from meshhub.contracts.versions import newest_snapshots
from meshhub.formats.agboss.eval_runs import read_eval_run
from meshhub.formats.agboss.snapshots import read_snapshot
from tests.support.loading import asked
from tests.support.places import DEMO


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def generated(folder, *options):
    generate([str(folder), "--size", "300kB", *options])
    return contents(folder)


def lines_of(files):
    return [line for name in sorted(files) if name.endswith(".jsonl") for line in files[name].splitlines()]


def test_the_seed_alone_decides_the_bytes(tmp_path):
    first = generated(tmp_path / "a", "--seed", "7")
    assert generated(tmp_path / "b", "--seed", "7") == first
    assert lines_of(generated(tmp_path / "c", "--seed", "8")) != lines_of(first)


def test_more_files_hold_the_same_lines_and_leave_none_behind(tmp_path):
    many = generated(tmp_path, "--files", "40")
    few = generated(tmp_path)
    assert [sum(name.endswith(".jsonl") for name in files) for files in (many, few)] == [40, 6]
    assert lines_of(many) == lines_of(few)
    assert 300_000 <= sum(len(line) + 1 for line in lines_of(few)) < 400_000


def test_the_demo_is_what_the_generator_writes(tmp_path):
    generate([str(tmp_path), "--demo"])
    written, kept = contents(tmp_path), contents(DEMO)
    assert [name for name in written | kept if written.get(name) != kept.get(name)] == []
    assert sum(map(len, kept.values())) < 3_000_000


@pytest.fixture(scope="module")
def records():
    return [json.loads(line) for line in lines_of(contents(DEMO))]


@pytest.fixture(scope="module")
def snapshots():
    read = [read_snapshot(json.loads(path.read_bytes()), path.name) for path in sorted(DEMO.glob("*/describe-*"))]
    assert [warning for _, warnings in read for warning in warnings] == []
    return [snapshot for snapshot, _ in read]


def calls_of(execution):
    return execution["toolCalls"] + [call for child in execution["children"] for call in calls_of(child)]


def receivers_of(execution):
    return {call["remote"]["application"] for call in execution["toolCalls"] if "remote" in call}


def test_the_demo_has_broken_and_dangling_contracts(snapshots):
    edges = check_contracts(newest_snapshots(snapshots)).edges
    assert [(edge.from_, edge.to, edge.problems) for edge in edges if edge.problems or edge.is_dangling] == [
        ("billing", "payments-gateway", []),
        ("support-desk", "billing", ["federation.incompatible-schema"]),
        ("wholesale", "catalog", ["federation.missing-target"]),
    ]


def test_the_demo_has_one_suite_that_lost_pass_hat_k():
    suites = latest_suites(read_eval_run(json.loads(path.read_bytes()), path.name) for path in DEMO.glob("*/eval-*"))
    assert [suite.suite for own in suites.values() for suite in own if not suite.always_passes] == ["tracking-suite"]


def test_the_demo_has_every_kind_of_call(records):
    calls = [call for record in records for call in calls_of(record)]
    answered = {record["origin"]["step"]["idempotencyKey"] for record in records if "origin" in record}
    assert any(call["status"] == "timed-out" and call["step"]["idempotencyKey"] in answered for call in calls)
    assert any(call.get("remote", {}).get("refused") for call in calls)
    assert {(record["application"]["name"], to) for record in records for to in receivers_of(record)} == {
        ("support-desk", "billing"),
        ("support-desk", "orders"),
        ("orders", "shipping"),
        ("orders", "billing"),
        ("billing", "payments-gateway"),
    }
    assert any(
        "orders" in receivers_of(record) and "billing" in receivers_of(child)
        for record in records
        for child in record["children"]
    )


def test_the_demo_has_failures_with_causes_and_a_pause_exported_twice(records):
    families, statuses = set(), defaultdict(list)
    for record in records:
        statuses[record["executionId"]].append(record["status"])
        error = record.get("error", {})
        while error := error.get("cause"):
            families.add(error["code"].partition(".")[0])
    assert families >= {"limit", "mesh"}
    assert ["paused", "finished"] in statuses.values()


def test_the_demo_has_a_steady_router_and_an_unsteady_one(records):
    def visits_and_stability(router):
        decisions = defaultdict(list)
        for step in (step for record in records for step in record["steps"]):
            if step["step"]["component"]["name"] == router:
                decisions[step["inputHash"]].append(step["decision"])
        repeated = [each for each in decisions.values() if len(each) > 1]
        usual = sum(max(Counter(each).values()) for each in repeated)
        return sum(map(len, decisions.values())), usual / sum(map(len, repeated))

    visits, stability = visits_and_stability("intent-router")
    assert visits >= 50 and stability >= 0.95
    assert visits_and_stability("order-router")[1] < 0.95


def test_the_demo_has_records_that_no_snapshot_describes(records, snapshots):
    hashes = {workflow.config_hash for snapshot in snapshots for workflow in snapshot.workflows}
    drifted = [record["application"] for record in records if record["workflow"]["configHash"] not in hashes]
    assert {(each["name"], each["version"]) for each in drifted} == {("orders", "2.2.1"), ("shipping", "0.8.1")}


@pytest.mark.long
@pytest.mark.parametrize(
    "write",
    [
        lambda folder, mesh: write_hub(folder, mesh, 30_000_000, 1, 4),
        lambda folder, mesh: write_traces(folder, with_more_tenants(mesh), 30_000_000, 1, prompt_repeats=0),
    ],
    ids=["records", "spans"],
)
@pytest.mark.parametrize(
    ("name", "application", "figure", "day"),
    [
        ("nightly-batch", "billing", "failureRate", 13),
        ("region", "support", "failureRate", 13),
        ("canary", "support", "failureRate", 12),
        ("tool-down", "support", "dependencyFailureRate", 13),
        ("lost-cache", "support", "spendPerExecutionUsd", 13),
        ("slow-service", "ledger", "p95DurationMs", 13),
    ],
)
def test_each_situation_is_the_first_change(tmp_path, write, name, application, figure, day):
    write(tmp_path / "hub", situation_mesh(name))
    first = asked("changes", tmp_path / "hub", cache=False)[0]
    assert (first["application"], first["figure"]) == (application, figure)
    assert abs(parse_time(first["at"]) - parse_time(f"2026-10-{day}T00:00Z")) < timedelta(hours=12)


def test_a_situation_has_the_same_dependencies_as_records_and_as_spans(tmp_path):
    write_traces(tmp_path / "spans", situation_mesh("tool-down"), 2_000_000, 1, tmp_path / "records", prompt_repeats=0)
    of_records, of_spans = (
        {
            (each["application"], each["name"]): (each["calls"], each["failedCalls"])
            for each in asked("dependencies", it)
        }
        for it in (tmp_path / "records", tmp_path / "spans")
    )
    assert of_records == of_spans
    assert [name for name, (_, failed) in of_spans.items() if failed] == [("support", "search-articles")]
