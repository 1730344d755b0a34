"""Builds the waterfalls of the few requests that are shown.

The tree says which execution hangs under which call. Each execution is then filled in from its spans or its record, so
a request whose applications write different formats is still one waterfall.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from meshhub.analysis.tree_assembly import asking_for
from meshhub.analysis.trees import Request
from meshhub.analysis.waterfall.parts import Parts, parts_of_record, parts_of_spans
from meshhub.analysis.waterfall.timing import add_waits, fold_brief_requests, mark_critical_path, put_in_order
from meshhub.common import limits
from meshhub.common.times import to_epoch_us
from meshhub.engine.engine import Engine
from meshhub.model.waterfall import ExecutionKey, Row, Waterfall

_READ_FOR_EACH_DRAWN = 5  # how many more rows may be read than are drawn, since a large request is read whole and cut

_Member = Mapping[str, Any]


class _Details(NamedTuple):
    """The rows from which executions are filled in, by node id: spans for a traced one, and else a record's parts."""

    spans: Mapping[int, list[dict[str, Any]]]
    record_parts: Mapping[int, list[dict[str, Any]]]


def waterfalls_of(
    engine: Engine, requests: Sequence[Request], *, has_spans: bool, most_rows: int | None, with_attributes: bool
) -> list[Waterfall]:
    """Builds a waterfall for each request. With `most_rows`, steps and spans are filled in only while they fit."""
    ids = [each for request in requests for each in _record_ids(request)]
    traced = engine.tuples("trees/span_counts", record_ids=json.dumps(ids)) if has_spans and ids else []
    sizes, files = {node: count for node, count, _ in traced}, {node: parts for node, _, parts in traced}
    recorded = [each for each in ids if each not in files]
    if recorded and most_rows is not None:
        sizes |= dict(engine.tuples("trees/step_counts", **asking_for(recorded, has_spans=has_spans)))
    is_detailed = _within_room(requests, sizes, most_rows)
    wanted = [node for each, is_in in zip(requests, is_detailed, strict=True) if is_in for node in _record_ids(each)]
    spans, record_parts = [], []
    if of_spans := [each for each in wanted if each in files]:
        parts = json.dumps(sorted({part for each in of_spans for part in files[each]}))
        asked = {"record_ids": json.dumps(of_spans), "parts": parts, "with_attributes": with_attributes}
        spans = engine.dicts("trees/spans", **asked)
    if of_records := [each for each in wanted if each not in files]:
        record_parts = engine.dicts("trees/record_parts", **asking_for(of_records, has_spans=has_spans))
    details = _Details(_grouped(spans, "start_id"), _grouped(record_parts, "record_id"))
    return [
        Waterfall(each.tree, _top_row(each, details if is_in else None), is_in)
        for each, is_in in zip(requests, is_detailed, strict=True)
    ]


def _record_ids(request: Request) -> list[int]:
    return [each["node_id"] for each in request.members if each["node_id"] is not None and not each["is_child"]]


def _within_room(requests: Sequence[Request], sizes: Mapping[int, int], most_rows: int | None) -> list[bool]:
    if most_rows is None:
        return [True] * len(requests)
    fits, drawn, read = [], 0, 0
    for request in requests:
        size = sum(sizes.get(each, 0) for each in _record_ids(request))
        rows = min(size, limits.TREE_NODES)
        fits.append(drawn + rows <= most_rows and read + size <= most_rows * _READ_FOR_EACH_DRAWN)
        if fits[-1]:
            drawn, read = drawn + rows, read + size
    return fits


def _grouped(rows: Iterable[dict[str, Any]], key: str) -> dict[int, list[dict[str, Any]]]:
    groups: dict[int, list[dict[str, Any]]] = {}
    for row in rows:
        groups.setdefault(row[key], []).append(row)
    return groups


def _top_row(request: Request, details: _Details | None) -> Row:
    parts, blamed = Parts(), None
    for member in request.members:
        node = member["node_id"]
        if node in parts.executions:  # a child, which came with its record
            continue
        above = parts.executions.get(member["under_id"])
        row = _execution(member) if node is not None else _stub(member, parts.executions[member["under_id"]])
        if node is not None:
            parts.executions[node] = row
            if details and node in details.spans:
                parts_of_spans(parts, node, details.spans[node])
            elif details:
                parts_of_record(parts, node, details.record_parts.get(node, []))
        if above:
            _hang(row, member, above, parts.calls.get((member["under_id"], member["call_position"])))
        blamed = row if member.get("is_call_cause") else blamed
    top = parts.executions[request.members[0]["node_id"]]
    if request.cause_place:
        record_id, node_id, position = request.cause_place
        cause = parts.failed_spans.get(record_id) or blamed or parts.row_at(record_id, node_id, position)
        cause.is_cause, cause.is_plumbing = True, False
    add_waits(top)
    fold_brief_requests(top)
    mark_critical_path(top)
    put_in_order(top)
    return top


def _execution(member: _Member) -> Row:
    return Row(
        "execution",
        member["workflow"],
        ExecutionKey(member["execution_id"], member["application"], member["tenant_id"]),
        _microseconds(member["started_at"]),
        _microseconds(member["ended_at"]),
        note="in-process child" if member["is_child"] else "",
        status=member["status"],
        error_code=member["error_code"],
        usd=member["spend_usd"],
        is_unpriced=bool(member.get("unpriced_calls")),
    )


def _stub(member: _Member, caller: Row) -> Row:
    """The row of a receiver that is not in the inputs. It gets the times of its call, since nothing else is known."""
    return Row(
        "stub",
        member["reason"],
        ExecutionKey(member["execution_id"], member["application"], caller.execution.tenant_id),
        _microseconds(member["call_started_at"]),
        _microseconds(member["call_ended_at"]),
        status="refused" if member["reason"] == "refused" else member["call_status"],
    )


def _hang(row: Row, member: _Member, caller: Row, call: Row | None) -> None:
    """Puts a row under the row of its call, or directly under its caller if the call has no row."""
    (call or caller).below.append(row)
    if member["call_position"] is None:
        return
    if call is None:
        row.note = f"via {member['tool']}"
    row.call_status = member["call_status"]
    if row.kind == "execution":
        row.is_remote = True
        if call and call.kind == "call" and row.is_failed:  # the receiver says better why it failed
            call.is_plumbing = True
        called_at = _microseconds(member["call_started_at"]) or caller.start
        if called_at is not None and row.start is not None:
            row.skew_us = max(called_at - row.start, 0)


def _microseconds(moment: datetime | None) -> int | None:
    return to_epoch_us(moment) if moment else None
