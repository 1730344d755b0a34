"""Calls of models, tools, databases, queues and hosts are counted apart, since agents outlive their failures."""

from pathlib import Path

import meshhub
from meshhub.report.text.dependencies import dependency_sentence
from tests.support.records import at, call, child, cost, export, origin, record
from tests.support.spans import CLIENT, SERVER, agent, chat, span, tool, trace, traces_file


def counted_in(path, **options):
    with meshhub.load(path, cache=False, **options) as hub:
        found = hub.dependencies
    return {(it.application, it.kind, it.name): (it.calls, it.failed_calls, it.p95_duration_ms) for it in found}


def told_in(path):
    with meshhub.load(path, cache=False) as hub:
        return [dependency_sentence(each) for each in hub._dataset.failing_dependencies]


def searching(application, calls, failed, name="search"):
    """Executions a minute apart that all finish. The tool fails in the first of them."""
    return [
        record(
            application,
            f"{application}-{name}-{n}",
            start=60 * n,
            toolCalls=[call(f"{application}-{name}-{n}", tool=name, status="failed" if n < failed else "succeeded")],
        )
        for n in range(calls)
    ]


def test_records_give_their_tools_and_models():
    tries = [
        call(f"k{n}", tool="search", status=status, startedAt=at(0), endedAt=at(n))
        for n, status in enumerate(("succeeded", "timed-out", "declined"), 1)
    ]
    lines = [cost("big", 1), cost("big", 1), cost("unknown", 1), cost("search", 1, source="tool")]
    below = child("c", toolCalls=[call("k4", tool="search", status="failed")])
    desk = record("desk", "d", toolCalls=tries, children=[below], spend={"totalUsd": 4, "trace": lines})
    late = record("desk", "late", start=3600, toolCalls=[call("k5", tool="search")])
    assert counted_in(export(Path("r.jsonl"), desk, desk, late), until=at(60)) == {
        ("desk", "tool", "search"): (4, 2, 3000),
        ("desk", "model", "big"): (2, 0, None),
    }


def test_a_tool_that_only_carries_calls_is_no_dependency():
    """Not even where its calls timed out, and so name no receiver."""
    calls = [
        call("answered", ("billing", "b1"), tool="ask"),
        call("too-slow", tool="ask", status="timed-out"),
        call("lost", tool="ask", status="timed-out"),
        call("missed", ("billing", "b3"), tool="look-or-ask"),
        call("remembered", tool="look-or-ask"),
    ]
    slow = record("billing", "b2", origin=origin("desk", "d", "too-slow"))
    path = export(Path("r.jsonl"), record("desk", "d", toolCalls=calls), slow)
    assert counted_in(path) == {("desk", "tool", "look-or-ask"): (1, 0, None)}


def test_spans_give_every_kind():
    answered = chat(5, model="gpt") | {"gen_ai.response.model": "gpt-2026-01-01"}
    spans = [
        span(1, None, agent("clerk"), at=(0, 20)),
        span(2, 1, chat(model="gpt"), at=(0, 1), error="overloaded"),
        span(3, 1, answered, at=(1, 3)),
        span(4, 1, tool("look-up"), at=(3, 8)),
        span(5, 4, {"db.system": "postgresql", "db.namespace": "orders"}, at=(3, 4), kind=CLIENT),
        span(6, 4, {"server.address": "maps.example"}, at=(4, 7), kind=CLIENT, error="refused"),
        span(7, 1, {"messaging.system": "kafka", "messaging.destination.name": "mails"}, at=(8, 9), kind=4),
        span(8, 1, tool("ask-billing"), at=(9, 12)),
        span(9, 8, {"server.address": "billing.internal"}, at=(9, 12), kind=CLIENT),
        span(10, 9, at=(10, 11), kind=SERVER, service="billing"),
    ]
    assert counted_in(traces_file("t.jsonl", trace("desk", *spans))) == {
        ("desk", "model", "gpt"): (2, 1, 2000),
        ("desk", "tool", "look-up"): (1, 0, 5000),
        ("desk", "database", "orders"): (1, 0, 1000),
        ("desk", "host", "maps.example"): (1, 1, 3000),
        ("desk", "queue", "mails"): (1, 0, 1000),
    }


def test_attention_begins_at_three_failures_and_one_in_twenty_and_is_asked_once():
    records = [*searching("desk", 60, 3), *searching("billing", 10, 5), *searching("orders", 10, 0)]
    records += [*searching("desk", 61, 3, "too-rare"), *searching("desk", 2, 2, "too-few")]
    assert told_in(export(Path("r.jsonl"), *records)) == [
        "tool search: 8 of 70 calls failed (11.4%) in billing and desk, from 16 Oct 09:00 to 16 Oct 09:04"
    ]


def test_a_tool_that_fails_with_its_host_is_told_under_it():
    spans = [span(1, None, agent("clerk"))]
    for n in range(3):
        spans.append(span(10 + n, 1, tool("geocode"), at=(n, n + 1), error="no answer"))
        spans.append(span(20 + n, 10 + n, {"server.address": "maps.example"}, at=(n, n + 1), kind=CLIENT, error="503"))
    assert told_in(traces_file("t.jsonl", trace("desk", *spans))) == [
        "host maps.example: 3 of 3 calls failed (100.0%) in desk, at 16 Oct 09:00; geocode failed with it"
    ]
