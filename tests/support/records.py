"""Made-up execution records: the least that is valid, with any field set by keyword."""

import json
from datetime import UTC, datetime, timedelta

START = datetime(2026, 10, 16, 9, tzinfo=UTC)


def at(seconds):
    return (START + timedelta(seconds=seconds)).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def child(execution_id, workflow="child-flow", *, usd=0, **fields):
    return {
        "executionId": execution_id,
        "workflow": {"name": workflow},
        "status": "finished",
        "spend": {"totalUsd": usd},
        "steps": [],
        "toolCalls": [],
        "children": [],
    } | fields


def record(application, execution_id, workflow="flow", *, start=0, seconds=1, usd=0, **fields):
    """`seconds=None` leaves the end out."""
    own = {
        "kind": "agboss.execution-record",
        "schema": 1,
        "rootExecutionId": execution_id,
        "tenantId": "tenant",
        "application": {"name": application},
        "startedAt": at(start),
    }
    ending = {} if seconds is None else {"endedAt": at(start + seconds)}
    return own | ending | child(execution_id, workflow, usd=usd) | fields


def step(name="agent", input_hash="h", decision=None, *, kind="agent", usd=0, calls=1, **fields):
    return {
        "step": {"component": {"name": name, "kind": kind}},
        "inputHash": input_hash,
        "decision": decision,
        "spend": {"totalUsd": usd, "calls": calls},
    } | fields


def call(key, to=None, *, tool="tool", status="succeeded", refused=None, **fields):
    """`to` is the receiver's (application, execution id)."""
    remote = to and {"application": to[0], "executionId": to[1], "refused": refused}
    return {"step": {"component": {"name": tool}, "idempotencyKey": key}, "status": status, "remote": remote} | fields


def origin(application, execution_id, key, *, workflow="flow", tool=None):
    return {
        "application": application,
        "executionId": execution_id,
        "workflow": {"name": workflow},
        "step": {"idempotencyKey": key, "tool": tool},
    }


def cost(model, usd, *, source="provider", tokens=0):
    """A line of `spend.trace`."""
    used = {"inputTokens": tokens, "outputTokens": 0}
    return {"caller": "agent", "model": model, "costUsd": usd, "costSource": source} | used


def error(*codes):
    """Outermost first."""
    return {"code": codes[0], "message": f"it says {codes[0]}", "cause": error(*codes[1:])} if codes else None


def export(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(each) + "\n" for each in records))
    return path
