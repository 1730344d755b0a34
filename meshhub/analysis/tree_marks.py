"""Marks the root cause, the critical path and unpriced calls in the rows of the trees that are being assembled."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from meshhub.engine.engine import Engine
from meshhub.model.causes import TreeCause
from meshhub.model.critical_path import Stretch, TimeKind, TimeSplit

MOST_HANDLED = 5

Row = dict[str, Any]
Trees = Mapping[int, Sequence[Row]]  # by the root's node id


def mark_causes(engine: Engine, trees: Trees) -> dict[int, dict[str, Any]]:
    """The `cause` and `handled` of each tree that has any. Handled causes are marked only if its root did not fail."""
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


def mark_critical_path(engine: Engine, trees: Trees) -> dict[int, TimeSplit]:
    """How the time is split in each tree whose root has a duration."""
    executions, calls = _index(trees)
    records = sorted(node for node, row in executions.items() if not row["is_child"])
    stretches: defaultdict[int, Counter[tuple[TimeKind, str | None]]] = defaultdict(Counter)
    splits = {}
    for root, *split, path in engine.tuples("time/critical_paths", record_ids=json.dumps(records)):
        splits[root] = TimeSplit(*split)
        for piece in path:
            node = (
                piece["node_id"] if piece["node_id"] in executions else piece["record_id"]
            )  # some children are not drawn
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
    """The row of each execution, and the rows under each call, which is a node id and a position."""
    rows = [row for each in trees.values() for row in each]
    calls: dict[tuple[int, int], list[Row]] = {}
    for row in rows:
        if row["under_id"] is not None and row["call_position"] is not None:
            calls.setdefault((row["under_id"], row["call_position"]), []).append(row)
    return {row["node_id"]: row for row in rows if row["node_id"] is not None}, calls
