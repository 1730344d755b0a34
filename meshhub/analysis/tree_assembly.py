"""Builds one tree from its rows, without recursion, cut to the size that is drawn unless it is wanted whole."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

from meshhub.common import limits
from meshhub.common.times import format_time
from meshhub.model.trees import Call, Caller, Execution, Stub, Tree

Row = Mapping[str, Any]


def assemble(rows: Sequence[Row], files: Sequence[str], called_by: Caller | None, *, whole: bool) -> Tree:
    """`rows` are the executions depth first, and then the stubs, which have no `node_id`."""
    executions = [row for row in rows if row["node_id"] is not None]
    kept = rows if whole else _within_limits(executions, rows[len(executions) :])
    built = {row["node_id"]: _execution_of(row, files) for row in kept if row["node_id"] is not None}
    for row in sorted(kept[1:], key=lambda row: row["call_position"] or 0):
        above = built[row["under_id"]]
        if row["call_position"] is None:
            above.children.append(built[row["node_id"]])
        else:
            target = built.get(row["node_id"]) or Stub(row["application"], row["execution_id"], row["reason"])
            times = _time(row["call_started_at"]), _time(row["call_ended_at"])
            marks = row.get("is_call_cause"), row.get("is_call_critical")
            above.calls.append(Call(row["tool"], row["idempotency_key"], row["call_status"], target, *times, *marks))
    return Tree(
        root=built[rows[0]["node_id"]],
        applications=list(dict.fromkeys(row["application"] for row in rows)),
        executions=len(executions),
        stubs=len(rows) - len(executions),
        called_by=called_by,
        truncated=len(kept) < len(rows) or None,
    )


def _within_limits(executions: Sequence[Row], stubs: Iterable[Row]) -> list[Row]:
    """The root, the ways to the failures, the critical path, and then what is nearest the root."""
    by_id = {row["node_id"]: row for row in executions if row["depth"] < limits.TREE_DEPTH}
    kept = {executions[0]["node_id"]}
    failed = (row for row in by_id.values() if row["status"] == "failed")
    critical = (row for row in by_id.values() if row.get("is_critical"))
    for row in (*failed, *critical, *sorted(by_id.values(), key=lambda row: row["depth"])):
        way, node = [], row["node_id"]
        while node not in kept:
            way.append(node)
            node = by_id[node]["under_id"]
        if len(kept) + len(way) <= limits.TREE_NODES:
            kept.update(way)
    room = limits.TREE_NODES - len(kept)
    return [row for row in executions if row["node_id"] in kept] + [row for row in stubs if row["under_id"] in kept][
        :room
    ]


def _execution_of(row: Row, files: Sequence[str]) -> Execution:
    return Execution(
        application=row["application"],
        execution_id=row["execution_id"],
        tenant_id=row["tenant_id"],
        workflow=row["workflow"],
        status=row["status"],
        started_at=_time(row["started_at"]),
        ended_at=_time(row["ended_at"]),
        spend_usd=row["spend_usd"],
        error_code=row["error_code"],
        file=files[row["file_number"]],
        calls=[],
        children=[],
        is_cause=row.get("is_cause"),
        is_critical=row.get("is_critical"),
        critical_steps=row.get("critical_steps"),
        unpriced_calls=row.get("unpriced_calls"),
    )


def _time(moment: datetime | None) -> str | None:
    return format_time(moment) if moment else None
