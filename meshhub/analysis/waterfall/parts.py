"""Turns what happened within one execution into rows below it: its spans, or its record's steps and tool calls."""

from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from meshhub.model.waterfall import Row, RowKind

_Fields = Mapping[str, Any]
_Offer = tuple[int, int, Row]  # a row, after its start and its end

_PLUMBING_STEPS = ("workflow-start", "workflow-finish")
_FAILS_WITH_EVERY_REQUEST = ("http send", "http receive")  # a server's own spans, which say nothing of why
_DECIDING_STEPS = ("agent", "router")
_TOLD_DECISIONS = ("route", "launch", "variant")  # any other is only the hash of an answer


@dataclass
class Parts:
    """An index of one request's rows by node id and position, for hanging other rows under them and marking them."""

    executions: dict[int, Row] = field(default_factory=dict)
    calls: dict[tuple[int, int], Row] = field(default_factory=dict)
    failed_spans: dict[int, Row] = field(default_factory=dict)  # the span at which an execution's failure began
    failed_steps: dict[int, Row] = field(default_factory=dict)  # each execution's last failed step

    def row_at(self, record_id: int, node_id: int, call_position: int | None) -> Row:
        """The row to mark as the cause: the call at `call_position`, or without one the execution's last failed step.

        If there is no such row, it is that of the execution or of its record.
        """
        found = self.failed_steps.get(node_id) if call_position is None else self.calls.get((node_id, call_position))
        return found or self.executions.get(node_id) or self.executions[record_id]


def parts_of_spans(parts: Parts, start_id: int, spans: Sequence[_Fields]) -> None:
    """Adds the rows of one execution's spans.

    The starting span is drawn as the execution itself. It gets a row of its own too if it is, say, a model or tool
    call.
    """
    execution = parts.executions[start_id]
    rows = {span["node_id"]: _span(span, execution) for span in spans}
    for span in spans:
        node, row = span["node_id"], rows[span["node_id"]]
        if node == start_id:
            execution.part, execution.attributes = row.part, row.attributes
            if row.kind in ("span", "call") or (row.kind == "agent" and row.name == execution.name):
                execution.error_message = row.error_message
                row = rows[node] = execution
            else:
                execution.below.append(row)
        parts.calls |= {(start_id, position): row for position in span["call_positions"] or ()}
        if span["is_cause"]:
            parts.failed_spans[start_id] = row
    parents = _without_cycles({span["node_id"]: span["parent_id"] for span in spans}, start_id)
    for node, parent in parents.items():
        rows[parent].below.append(rows[node])


def _without_cycles(parents: dict[int, int], start_id: int) -> dict[int, int]:
    """Returns each span's parent. A span whose parents never lead to the starting span is put directly under that."""
    del parents[start_id]
    rooted = {start_id}
    for first in parents:
        way, node = {first}, first
        while parents[node] not in rooted:
            if parents[node] in way or parents[node] not in parents:
                parents[node] = start_id
            else:
                way.add(node := parents[node])
        rooted |= way
    return parents


def _span(span: _Fields, execution: Row) -> Row:
    row = Row("span", span["name"] or "", execution.execution, span["start_us"], span["end_us"], span["span_id"])
    if span["model_position"] is not None:
        row.kind, row.name = "model", span["model"] or row.name
        row.input_tokens, row.output_tokens = span["input_tokens"], span["output_tokens"]
        row.cache_read_tokens, row.usd = span["cache_read_tokens"], span["usd"]
        row.is_unpriced = bool(span["is_unpriced"])
    elif span["role"] == "tool" and not span["is_part_of_tool"]:
        row.kind, row.name, row.note = "tool", span["tool"] or row.name, span["dependency"] or ""
    elif span["role"] == "agent" and span["agent"]:
        row.kind, row.name = "agent", span["agent"]
    elif span["dependency"]:
        row.kind, row.name, row.note = span["peer_kind"] or "host", span["dependency"], row.name
    else:
        row.kind = "call" if span["call_positions"] else "span"
        row.is_plumbing = not span["ends_failure"] or row.name.endswith(_FAILS_WITH_EVERY_REQUEST)
        row.note = "another report of a model call" if span["role"] == "model" else ""
    if span["error_code"]:
        row.status = "failed"
        if span["ends_failure"] or row.kind == "model":  # the rows above it would only repeat its error
            row.error_code, row.error_message = span["error_code"], span["error_message"]
    if span["attributes"]:
        row.attributes = sorted({tuple(pair.split("\x1f", 1)) for pair in span["attributes"]})
    return row


def parts_of_record(parts: Parts, record_id: int, fields: Sequence[_Fields]) -> None:
    """A record lists its steps, calls, children and pauses apart. Each goes under the step or call that it ran in."""
    of: defaultdict[str, list[_Fields]] = defaultdict(list)
    for each in fields:
        of[each["source"]].append(each)
    record = parts.executions[record_id]
    for each in of["child"]:
        key = record.execution._replace(execution_id=each["execution_id"])
        row = parts.executions[each["node_id"]] = Row("execution", each["name"], key, note="in-process child")
        row.status, row.error_code, row.usd = each["status"], each["error_code"], each["spend_usd"]
    steps = [(each, _step(each, parts.executions[each["node_id"]])) for each in of["step"]]
    calls = [(each, _tool_call(each, parts.executions[each["node_id"]])) for each in of["tool_call"]]
    _name_models(steps, of["cost"])
    hosts = _EnclosingRows()
    for each, row in steps:
        node = each["node_id"]
        parts.executions[node].below.append(row)
        hosts.offer(row, (node, "step"), (node, "node", each["graph_node"]))
        if each["kind"] not in _DECIDING_STEPS:
            hosts.offer(row, (node, "launcher"))
        if row.is_failed:
            parts.failed_steps[node] = row
    for each, row in calls:
        hosts.offer(row, (each["node_id"], "call"), (each["node_id"], "launcher"))
    for each, row in calls:
        node, place = each["node_id"], each["graph_node"]
        wanted = [(node, "node", place), (node, "node", None)] if place else [(node, "step")]
        (hosts.enclosing(row, wanted) or parts.executions[node]).below.append(row)
        parts.calls[node, each["position"]] = row
    for each in reversed(of["child"]):  # the innermost first, since a child's time is that of its parts
        row, parent = parts.executions[each["node_id"]], each["parent_id"]
        row.start = min((part.start for part in row.below if part.start is not None), default=None)
        row.end = max((part.end for part in row.below if part.end is not None), default=None)
        (hosts.enclosing(row, [(parent, "launcher")]) or parts.executions[parent]).below.insert(0, row)
    children = {each["execution_id"]: each["node_id"] for each in of["child"]}
    for each in of["pause"]:
        node = children.get(each["execution_id"], record_id)
        row = Row("wait", "waiting for a person", parts.executions[node].execution, each["start_us"], each["end_us"])
        (hosts.enclosing(row, [(node, "call"), (node, "step")]) or parts.executions[node]).below.append(row)


def _step(step: _Fields, execution: Row) -> Row:
    kind: RowKind = "model" if step["model_calls"] else "agent" if step["kind"] in _DECIDING_STEPS else "step"
    row = _event(kind, step, execution, f"step.{step['position']}")
    row.status = "failed" if row.error_code else None
    row.is_plumbing = step["kind"] in _PLUMBING_STEPS and not row.is_failed
    row.usd = step["spend_usd"] if step["model_calls"] else step["spend_usd"] or None
    if step["model_calls"]:
        row.input_tokens, row.output_tokens = step["input_tokens"], step["output_tokens"]
        row.cache_read_tokens = step["cache_read_tokens"]
    way, _, choice = (step["decision"] or "").partition(":")
    row.note = f"→ {choice}" if way in _TOLD_DECISIONS else ""
    return row


def _tool_call(call: _Fields, execution: Row) -> Row:
    row = _event("tool", call, execution, f"call.{call['position']}")
    row.status = call["status"]
    return row


def _event(kind: RowKind, fields: _Fields, execution: Row, part: str) -> Row:
    row = Row(kind, fields["name"], execution.execution, fields["start_us"], fields["end_us"], part)
    row.error_code, row.error_message = fields["error_code"], fields["error_message"]
    return row


def _name_models(steps: Iterable[tuple[_Fields, Row]], costs: Iterable[_Fields]) -> None:
    """A record's cost lines are in the order of its calls, so each visit of a step takes the next ones of its name."""
    lines: defaultdict[str, deque[_Fields]] = defaultdict(deque)
    for each in costs:
        lines[each["name"]].append(each)
    for step, row in sorted(steps, key=lambda each: each[1].start or 0):
        left, calls = lines[row.name], step["model_calls"] or 0
        own = [left.popleft() for _ in range(min(calls, len(left)))]
        models = ", ".join(dict.fromkeys(each["model"] for each in own if each["model"]))
        row.note = " ".join(filter(None, [models, f"×{calls}" if calls > 1 else "", row.note]))
        row.is_unpriced = any(each["is_unpriced"] for each in own)


def _ending_later(one: _Offer, other: _Offer) -> _Offer:
    return other if other[1] >= one[1] else one


class _EnclosingRows:
    """Finds the row during which another row ran. Candidates are offered under roles, such as "a step of node 7"."""

    def __init__(self) -> None:
        self._offers: defaultdict[object, list[_Offer]] = defaultdict(list)
        self._sorted: dict[object, tuple[list[int], list[_Offer]]] = {}

    def offer(self, row: Row, *roles: object) -> None:
        if row.start is not None and row.end is not None:
            for role in roles:
                self._offers[role].append((row.start, row.end, row))

    def enclosing(self, row: Row, roles: Iterable[object]) -> Row | None:
        """A row that began no later than `row` and ended no earlier, from the first role that has one.

        If several fit, it is the one that ended last.
        """
        if row.start is None:
            return None
        for role in roles:
            if role not in self._sorted:
                offers = sorted(self._offers[role], key=lambda each: each[0])
                latest = accumulate(offers, _ending_later)
                self._sorted[role] = [each[0] for each in offers], list(latest)
            starts, longest = self._sorted[role]
            place = bisect_right(starts, row.start)
            if place and longest[place - 1][1] >= (row.end or row.start):
                return longest[place - 1][2]
        return None
