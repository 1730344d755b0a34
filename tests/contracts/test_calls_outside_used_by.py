"""Calls that a contract's `usedBy` does not list, and calls to foreign agents, are declared all the same."""

import meshhub
from tests.support.declared import a2a_import, snapshot
from tests.support.records import call, origin, record


def findings(folder):
    """Each contract's calls (`None` if unknown), the undeclared calls' tools, and the unused contracts."""
    with meshhub.load(folder) as hub:
        return (
            {edge.contract: edge.usage.calls for edge in hub.declared_edges},
            [route.tool for route in hub.drift.undeclared_calls],
            [each.contract for each in hub.drift.unused_contracts],
        )


def shop(**used_by):
    return snapshot("shop", imports=[a2a_import("bank", name, client=name, used_by=used_by[name]) for name in used_by])


def to_bank(key, tool):
    return call(key, ("bank", key), tool=tool)


def test_an_action_calls_through_the_client_of_its_name(write):
    calls = [to_bank("k1", "pay"), call("k2", tool="pay", status="timed-out"), to_bank("k3", "ask")]
    folder = write(shop(pay=[], refund=[], quote=[("flow", "ask")]), record("shop", "s", toolCalls=calls))
    assert findings(folder) == ({"pay": 2, "refund": 0, "quote": 1}, [], ["refund"])


def test_a_call_of_no_known_name_is_for_the_only_contract_that_lists_no_tool(write):
    calls = [to_bank("k1", "settle"), call("k2", ("post", "p"), tool="send")]
    folder = write(shop(pay=[], quote=[("flow", "ask")]), record("shop", "s", toolCalls=calls))
    assert findings(folder) == ({"pay": 1, "quote": 0}, ["send"], ["quote"])


def test_of_two_such_contracts_neither_is_given_the_call_or_called_unused(write):
    folder = write(shop(pay=[], refund=[]), record("shop", "s", toolCalls=[to_bank("k", "settle")]))
    assert findings(folder) == ({"pay": None, "refund": None}, [], [])


def test_a_listed_tool_counts_in_another_workflow_if_it_reached_the_producer(write):
    folder = write(
        shop(quote=[("flow", "ask")]),
        record("shop", "s1", "night-flow", toolCalls=[to_bank("k1", "ask"), to_bank("k2", "back-door")]),
        record("shop", "s2", "local-flow", toolCalls=[call("k3", tool="ask")]),
    )
    assert findings(folder) == ({"quote": 1}, ["back-door"], [])


def test_an_action_that_only_its_receiver_saw_is_no_drift(write):
    folder = write(shop(pay=[]), record("shop", "s1"), record("bank", "b", origin=origin("shop", "gone", "k")))
    assert findings(folder)[1:] == ([], [])


def test_a_call_to_a_foreign_agent_is_declared_by_the_import_of_its_client(write):
    def remote(tool, application, mesh):
        return call(tool, tool=tool) | {"remote": {"application": application, "executionId": "t", "mesh": mesh}}

    calls = [remote("declared", "weather", False), remote("stray", "news", False), remote("namesake", "weather", True)]
    desk = snapshot("shop", imports=[a2a_import(None, client="weather", foreign=True)])
    assert findings(write(desk, record("shop", "s", toolCalls=calls))) == ({}, ["stray", "namesake"], [])
