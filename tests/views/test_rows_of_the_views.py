"""Records in, rows expected."""

from datetime import date, timedelta
from decimal import Decimal

import pytest

import meshhub
from tests.support.declared import a2a_import, eval_run, save, snapshot, workflow
from tests.support.records import START, at, call, child, export, origin, record, step
from tests.views.asking import rows


def cost(model, usd, **fields):
    return {"caller": "agent", "model": model, "inputTokens": 10, "outputTokens": 2, "costUsd": usd} | fields


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hub")
    error = {"code": "tool.failed", "cause": {"code": "net.reset", "message": "gone"}}
    grandchild = child("g", "deep", usd=0.1, toolCalls=[call("k", ("bank", "b"), tool="pay"), call("x", ("far", "f"))])
    trace = [
        cost("small", 0.0000001),
        cost("search", 0.2, costSource="tool"),
        cost("a2a:bank", 0.3, costSource="tool"),
        cost("large", 0, costSource="unpriced"),
    ]
    shop = record(
        "shop", "s", "order", tenantId="t/1", status="failed", error={"code": "limit.budget"},
        startedAt="2026-10-16T01:00:00+02:00", endedAt="2026-10-16T01:00:02.5+02:00",
        spend={"totalUsd": 0.5000001, "trace": trace},
        steps=[step("first"), step("second", error=error, startedAt=at(0), endedAt=at(2))],
        toolCalls=[call("late", tool="ask", status="timed-out", error={"code": "tool.timeout"})],
        children=[child("quiet"), child("c", "middle", usd=0.1, steps=[step("inner")], children=[grandchild])],
    )  # fmt: skip
    export(
        folder / "records.jsonl",
        record("bank", "b", status="paused", seconds=None, steps=[step("superseded")]),
        shop,
        record("bank", "b", origin=origin("shop", "g", "k")),
        record("bank", "slow", start=1, origin=origin("shop", "s", "late")),
        record("bank", "orphan", start=2, status="failed", origin=origin("gone", "z", "q", workflow="w")),
        record("bank", "b", tenantId="other", start=3),
    )
    flow = workflow("order", nodes={"first": "agent"}, tools=["pay", ("find", "search")])
    save(folder / "old.json", snapshot("shop", "1.9.0"))
    save(folder / "new.json", snapshot("shop", "1.10.0", workflows=[flow], imports=[a2a_import("bank")], roles=["r"]))
    save(folder / "run-1.json", eval_run("shop", passed=[3], ended=60))
    save(folder / "run-2.json", eval_run("shop", passed=[1, 0], ended=120))
    with meshhub.load(folder, cache=False) as loaded:
        yield loaded


def test_executions_hold_the_copy_that_counts_and_its_line(hub):
    query = "select execution_id, tenant_id, status, day, duration_ms, parse_filename(file), line from executions"
    assert rows(hub, query + " where origin_application is null or execution_id = 'b' order by line") == [
        ("s", "t/1", "failed", date(2026, 10, 15), 2500, "records.jsonl", 2),
        ("b", "tenant", "finished", date(2026, 10, 16), 1000, "records.jsonl", 3),
        ("b", "other", "finished", date(2026, 10, 16), 1000, "records.jsonl", 6),
    ]


def test_children_name_their_root_and_their_parent(hub):
    query = "select execution_id, root_execution_id, parent_execution_id, depth, workflow from child_executions"
    assert sorted(rows(hub, query)) == [
        ("c", "s", "s", 1, "middle"),
        ("g", "s", "c", 2, "deep"),
        ("quiet", "s", "s", 1, "child-flow"),
    ]


def test_steps_and_tool_calls_belong_to_their_own_execution(hub):
    owner = "root_execution_id, execution_id, workflow, position"
    assert sorted(rows(hub, f"select component, {owner}, duration_ms from steps")) == [
        ("first", "s", "s", "order", 1, None),
        ("inner", "s", "c", "middle", 1, None),
        ("second", "s", "s", "order", 2, 2000),
    ]
    assert sorted(rows(hub, f"select tool, {owner}, remote_application, is_failed from tool_calls")) == [
        ("ask", "s", "s", "order", 1, None, True),
        ("pay", "s", "g", "deep", 1, "bank", False),
        ("tool", "s", "g", "deep", 2, "far", False),
    ]


def test_the_trace_is_split_into_model_calls_and_tool_costs(hub):
    assert sorted(rows(hub, "select position, model, cost_usd from model_calls")) == [
        (1, "small", Decimal("0.0000001")),
        (4, "large", 0),
    ]
    assert sorted(rows(hub, "select position, tool, remote_application, cost_usd from tool_costs")) == [
        (2, "search", None, Decimal("0.2")),
        (3, "a2a:bank", "bank", Decimal("0.3")),
    ]


def test_errors_have_a_row_for_each_link(hub):
    query = "select source, position, component, depth, is_root_cause, code, message from errors order by all"
    assert rows(hub, query) == [
        ("execution", None, None, 0, True, "limit.budget", None),
        ("step", 2, "second", 0, False, "tool.failed", None),
        ("step", 2, "second", 1, True, "net.reset", "gone"),
        ("tool_call", 1, "ask", 0, True, "tool.timeout", None),
    ]


def test_calls_say_who_saw_them(hub):
    query = """select idempotency_key, seen_by, workflow, from_tenant_id, from_root_execution_id, from_execution_id,
        to_tenant_id, to_execution_id, is_failed from calls order by all"""
    assert rows(hub, query) == [
        ("k", "both", "deep", "t/1", "s", "g", "tenant", "b", False),
        ("late", "both", "order", "t/1", "s", "s", "tenant", "slow", True),
        ("q", "receiver", "w", None, None, "z", "tenant", "orphan", True),
        ("x", "caller", "deep", "t/1", "s", "g", None, "f", False),
    ]


def test_a_tree_is_numbered_depth_first(hub):
    assert rows(hub, "select tree_id, origin_application from trees") == [
        ("shop/t%2F1/s", None),
        ("bank/tenant/orphan", "gone"),
    ]
    query = "select position, depth, execution_id, is_child, parent_position, parent_execution_id, tool"
    assert rows(hub, query + " from tree_executions order by tree_id desc, position") == [
        (1, 0, "s", False, None, None, None),
        (2, 1, "c", True, 1, "s", None),
        (3, 2, "g", True, 2, "c", None),
        (4, 3, "b", False, 3, "g", "pay"),
        (5, 1, "slow", False, 1, "s", "ask"),
        (1, 0, "orphan", False, None, None, None),
    ]
    assert rows(hub, "from tree_stubs") == [
        ("shop/t%2F1/s", 3, "shop", "g", 2, "tool", "x", "far", "f", "not exported"),
    ]


def test_declared_views_follow_the_newest_snapshot(hub):
    assert rows(hub, "select * exclude (file) from applications") == [
        ("bank", None, False, False, True, None),
        ("far", None, False, False, False, None),
        ("gone", None, False, False, False, None),
        ("shop", "1.10.0", True, True, True, [{"name": "r", "is_role": True}]),
    ]
    assert rows(hub, "select * exclude (file) from workflows") == [("shop", "1.10.0", "order", "1.0.0", "config")]
    assert rows(hub, "select component, is_tool, kind, server from components") == [
        ("first", False, "agent", None),
        ("find", True, "mcp", "search"),
        ("pay", True, "local", None),
    ]
    assert rows(hub, "select is_dangling, is_checked, is_usage_known, calls from contracts") == [(True, False, True, 0)]


def test_eval_cases_of_every_run(hub):
    first, second = START + timedelta(minutes=1), START + timedelta(minutes=2)
    assert rows(hub, "select ended_at, is_latest, case_name, passed, pass_at_k, pass_hat_k from eval_cases") == [
        (first, False, "case-1", 3, True, True),
        (second, True, "case-1", 1, True, False),
        (second, True, "case-2", 0, False, False),
    ]
