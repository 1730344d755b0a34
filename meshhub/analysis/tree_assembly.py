"""Builds trees from their rows, and marks the root cause, the critical path and the unpriced calls in them.

Nothing here recurses, since a tree may be deeper than Python's stack.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

from meshhub.common import limits
from meshhub.common.times import format_time
from meshhub.engine.engine import Engine
from meshhub.engine.parts import NODES_A_PART
from meshhub.model.causes import TreeCause
from meshhub.model.trees import Call, Caller, Execution, Stretch, Stub, TimeKind, TimeSplit, Tree

Row = dict[str, Any]
Trees = Mapping[int, Sequence[Row]]  # The rows of each tree, by the node id of its root.

MOST_HANDLED = 5


def assemble(rows: Sequence[Row], files: Sequence[str], called_by: Caller | None, *, whole: bool) -> Tree:
    """Builds a tree, cut to the size that is drawn unless `whole` is set.

    `rows` are the executions depth first, and then the stubs, which have no `node_id`.
    """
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
    """Chooses the rows to keep: the paths to the failures, then the critical path, then those nearest the root."""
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


def mark_causes(engine: Engine, trees: Trees) -> dict[int, dict[str, Any]]:
    """Marks the row where each tree's failure began, and returns each tree's `cause` and `handled` fields.

    A handled failure is marked only if the root did not fail.
    """
    failing = [root for root, rows in trees.items() if any(row["status"] == "failed" for row in rows)]
    executions, calls = _index(trees)
    found: defaultdict[int, dict[str, Any]] = defaultdict(dict)
    for row in engine.dicts("failures/in_requests", request_ids=json.dumps(failing)) if failing else ():
        fields = found[row["request_id"]]
        if "cause" not in fields:
            place = row["cause_id"], row["cause_node_id"], row["cause_call_position"]
            trees[row["request_id"]][0].setdefault("cause_place", place)
            if call := calls.get((row["cause_node_id"], row["cause_call_position"])):
                call[-1]["is_call_cause"] = True
            else:
                executions.get(row["cause_node_id"], executions[row["cause_id"]])["is_cause"] = True
        if row["is_request"]:
            fields["cause"] = TreeCause(**row["cause"])
        elif len(fields.setdefault("handled", [])) < MOST_HANDLED:
            fields["handled"].append(TreeCause(**row["cause"]))
        else:
            fields["more_handled"] = fields.get("more_handled", 0) + 1
    return found


def asking_for(ids: Sequence[int], *, has_spans: bool) -> dict[str, str | None]:
    """The parameters of a query for these records.

    They name the parts to read, since a record's rows are all in one part. With spans all parts are read, since spans
    can add calls.
    """
    parts = sorted({each // NODES_A_PART for each in ids})
    return {"record_ids": json.dumps(ids), "parts": None if has_spans else json.dumps(parts)}


def mark_critical_path(engine: Engine, trees: Trees, *, has_spans: bool) -> dict[int, TimeSplit]:
    """Marks the rows on the critical path, and returns the time split of each tree whose root has a duration."""
    executions, calls = _index(trees)
    records = sorted(node for node, row in executions.items() if not row["is_child"])
    stretches: defaultdict[int, Counter[tuple[TimeKind, str | None]]] = defaultdict(Counter)
    splits = {}
    for root, *split, path in engine.tuples("time/critical_paths", **asking_for(records, has_spans=has_spans)):
        splits[root] = TimeSplit(*split)
        for piece in path:
            # The time of a child that is not drawn goes to its record.
            node = piece["node_id"] if piece["node_id"] in executions else piece["record_id"]
            stretches[node][piece["kind"], piece["name"]] += piece["ms"]
            for call in calls.get((piece["node_id"], piece["call_position"]), ()):
                call["is_call_critical"] = True
    for node, times in stretches.items():
        steps = [Stretch(kind=kind, name=name, ms=ms) for (kind, name), ms in times.items() if ms]
        executions[node].update(is_critical=True, critical_steps=steps)
    return splits


def mark_unpriced(engine: Engine, trees: Trees) -> None:
    executions, _ = _index(trees)
    for node, calls in engine.tuples("trees/unpriced", node_ids=json.dumps(sorted(executions))):
        executions[node]["unpriced_calls"] = calls


def _index(trees: Trees) -> tuple[dict[int, Row], dict[tuple[int, int], list[Row]]]:
    """Returns the row of each execution by node id, and the rows under each call by its node id and position."""
    rows = [row for each in trees.values() for row in each]
    calls: dict[tuple[int, int], list[Row]] = {}
    for row in rows:
        if row["under_id"] is not None and row["call_position"] is not None:
            calls.setdefault((row["under_id"], row["call_position"]), []).append(row)
    return {row["node_id"]: row for row in rows if row["node_id"] is not None}, calls
