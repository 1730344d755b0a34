"""A call is a caller, a receiver and a key, whichever side saw it."""

from pathlib import Path

from tests.support.declared import a2a_import, eval_run, save, snapshot
from tests.support.loading import asked, asked_of
from tests.support.records import at, call, child, export, origin, record


def edges(*records, keys=("from", "to", "calls", "workflows", "tools")):
    return [tuple(edge.get(key) for key in keys) for edge in asked_of("edges", *records)]


def receiver(key="k", application="b", **fields):
    return record(application, f"r-{key}", origin=origin("a", "1", key, workflow="said", tool="told"), **fields)


def test_a_call_seen_from_both_sides_counts_once_in_the_callers_words():
    caller = record("a", "1", toolCalls=[call("k", ("b", "r-k"))])
    assert edges(caller, receiver()) == [("a", "b", 1, ["flow"], ["tool"])]


def test_a_childs_call_has_the_childs_workflow():
    caller = record("a", "1", children=[child("2", children=[child("3", "inner", toolCalls=[call("k", ("b", "9"))])])])
    assert edges(caller) == [("a", "b", 1, ["inner"], ["tool"])]


def test_a_call_without_an_answer_is_the_callers_view_only_if_a_receiver_hangs_under_it():
    caller = record("a", "1", toolCalls=[call("k", status="timed-out"), call("local", tool="other")])
    assert edges(caller, receiver()) == [("a", "b", 1, ["flow"], ["tool"])]


def test_a_receiver_alone_gives_its_origins_workflow_and_tool_if_any():
    unnamed = record("c", "2", origin=origin("a", "1", "k"))
    assert edges(receiver(), unnamed) == [("a", "b", 1, ["said"], ["told"]), ("a", "c", 1, ["flow"], [])]


def test_one_key_is_one_call_between_two_applications():
    tries = [call("k", ("b", "x")), call("k", ("b", "y")), call("k", ("c", "z"))]
    records = (
        record("a", "1", toolCalls=tries),
        record("a", "2", toolCalls=tries),
        record("c", "3", toolCalls=tries[:1]),
    )
    assert edges(*records, keys=("from", "to", "calls")) == [("a", "b", 1), ("a", "c", 1), ("c", "b", 1)]


def test_names_are_distinct_and_sorted_by_code_point():
    names = ["😀", "a", "\uffff", "Z", "a"]
    calls = [call(f"k{n}", (to, "x"), tool=tool) for n, tool in enumerate(names) for to in ("a", "Z")]
    tools = ["Z", "a", "\uffff", "😀"]
    assert edges(record("m", "1", toolCalls=calls), keys=("to", "tools")) == [("Z", tools), ("a", tools)]


def test_the_caller_says_whether_a_call_failed_and_else_the_receiver():
    calls = [call("k", (status, "x"), status=status) for status in ("failed", "timed-out", "declined", "succeeded")]
    caller = record("a", "1", toolCalls=[*calls, call("k", ("refused", "x"), refused=True)])
    receivers = [
        receiver("k", "succeeded", status="failed"),
        receiver("unseen", "alone, failed", status="failed"),
        receiver("unseen", "alone, cancelled", status="cancelled"),
    ]
    failed = {to for to, count in edges(caller, *receivers, keys=("to", "failedCalls")) if count}
    assert failed == {"failed", "timed-out", "refused", "alone, failed"}


def test_a_call_that_was_tried_again_is_told_by_its_last_answer():
    caller = record("a", "1", toolCalls=[call("k", ("b", "x"), status="failed"), call("k", ("b", "x"))])
    assert edges(caller, keys=("calls", "failedCalls")) == [(1, 0)]


def test_p95_is_the_nearest_rank_of_the_callers_times_or_else_the_receivers():
    timed = [call(f"k{n}", ("b", "x"), startedAt=at(0), endedAt=at(n)) for n in range(-3, 22) if n]
    caller = record("a", "1", toolCalls=[*timed, call("k", ("c", "x")), call("k", ("d", "x"))])
    records = caller, receiver("k20", seconds=99), receiver("k", "c", seconds=7)
    assert edges(*records, keys=("to", "p95DurationMs")) == [("b", 20_000), ("c", 7000), ("d", None)]


def test_the_mesh_holds_every_application_that_anything_names():
    save(Path("a.json"), snapshot("described", imports=[a2a_import("declared")]))
    save(Path("b.json"), eval_run("evaluated"))
    ends = {"toolCalls": [call("k", ("called", "x"))], "origin": origin("caller", "x", "k")}
    export(Path("c.jsonl"), record("recorded", "1", **ends), record("recorded", "2", tenantId="other"))
    everyone = ["called", "caller", "declared", "described", "evaluated", "recorded"]
    assert [each["application"] for each in asked("health", ".")] == everyone
