"""Which call a receiver hangs under, when keys are masked or many calls share one."""

from pathlib import Path

import pytest

import meshhub
from tests.support.records import call, export, origin, record

KEY, MASKED = "7c1f0a52-4411-4290-8312-0d5e:agent:1", "7c1f0a52-<phone>-0d5e:agent:1"


def loaded(*records):
    return meshhub.load(export(Path("a.jsonl"), *records), cache=False)


def shapes(hub):
    return [(tree.root_execution_id, tree.executions, tree.stubs) for tree in hub.trees]


@pytest.mark.parametrize(
    ("sent", "received", "caller_id"), [(KEY, MASKED, "1"), (MASKED, KEY, "1"), (KEY, KEY, "ab-<card>")]
)
def test_a_call_masked_at_one_end_is_one_call_in_one_tree(sent, received, caller_id):
    caller = record("a", "1", toolCalls=[call(sent, ("b", "2"))])
    with loaded(caller, record("b", "2", origin=origin("a", caller_id, received))) as hub:
        assert shapes(hub) == [("1", 2, 0)]
        assert [edge.calls for edge in hub.edges] == [1]
        assert [warning.startswith("1 id masked") for warning in hub.warnings] == [True]


def test_keys_that_differ_are_matched_only_if_one_is_masked_and_both_ends_name_each_other():
    calls = [call("plain", ("b", "2")), call(MASKED, ("b", "3")), call(f"{MASKED}2", ("b", "4")), call("own")]
    receivers = [
        record("b", "2", origin=origin("a", "1", "another")),
        record("b", "3", origin=origin("c", "1", KEY)),
        record("b", "4", origin=origin("a", "1", "own")),
    ]
    with loaded(record("a", "1", toolCalls=calls), *receivers) as hub:
        assert shapes(hub) == [("1", 2, 3), ("2", 1, 0), ("3", 1, 0)]
        assert [each.key for each in hub.tree("1").root.calls if each.target.execution_id == "4"] == [
            f"{MASKED}2",
            "own",
        ]


def test_each_of_many_receivers_under_one_key_hangs_under_the_retry_that_names_it():
    ids = [f"r{number:03}" for number in range(300)]
    calls = [call("k", ("b", each), tool=f"to-{each}") for each in ids]
    unnamed = [record(name, "unnamed", origin=origin("a", "1", "k")) for name in ("b", "c")]
    receivers = [record("b", each, origin=origin("a", "1", "k")) for each in ids]
    caller = record("a", "1", toolCalls=[call("k", ("d", "x"), tool="elsewhere"), *calls])
    with loaded(caller, *receivers, *unnamed) as hub:
        tools = {(each.target.application, each.target.execution_id): each.tool for each in hub.tree("1").root.calls}
    named = {("b", each): f"to-{each}" for each in ids}
    assert tools == named | {("b", "unnamed"): "to-r000", ("c", "unnamed"): "elsewhere", ("d", "x"): "elsewhere"}


def test_of_many_tenants_with_one_id_and_key_the_oldest_execution_has_the_receivers():
    callers = [
        record("a", "1", tenantId=f"t{n}", start=-n, toolCalls=[call("k", status="timed-out")]) for n in range(50)
    ]
    receivers = [record("b", "2", tenantId=f"t{n}", origin=origin("a", "1", "k")) for n in range(50)]
    with loaded(*callers, *receivers) as hub:
        assert shapes(hub) == [("1", 51, 0)]
        assert hub.tree("2").root.tenant_id == "t49"
