"""One execution in full, from its line in the record file, which is fetched only when it is asked for."""

import json
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

import msgspec

from meshhub.common import limits
from meshhub.common.times import format_time, parse_time
from meshhub.dataset import Dataset
from meshhub.engine.exports import kept_line
from meshhub.ingest.raw_lines import read_lines
from meshhub.report.html.axis import Axis, Span, span_of
from meshhub.ui.rebuilt_record import rebuilt_record
from meshhub.ui.search import Record, record_of

_Json = Mapping[str, Any]


class Located(NamedTuple):
    """The record that holds an execution, which may be one of its children."""

    execution_id: str
    node_id: int
    record: Record
    unpriced_calls: int | None
    line_number: int
    line: str
    is_rebuilt: bool  # from the tables, since no file has it as a line


class Event(NamedTuple):
    """A step or a tool call, as it was exported."""

    fields: _Json
    span: Span | None
    errors: list[_Json]


class Part(NamedTuple):
    """The record itself, at depth 0, or one of its children. `errors` are its error and then each cause."""

    depth: int
    fields: _Json
    errors: list[_Json]
    steps: list[Event]
    tool_calls: list[Event]


class Detail(NamedTuple):
    """`is_cut` says that there are more children, steps or tool calls than are listed."""

    parts: list[Part]
    axis: Axis
    is_cut: bool
    indented: str | None


def locate(dataset: Dataset, execution_id: str, parameters: Mapping[str, str]) -> Located | None:
    """The address's `application` and `tenant` choose among executions with one id."""
    engine = dataset.engine
    owner = {"application": parameters.get("application") or None, "tenant_id": parameters.get("tenant") or None}
    found = engine.tuples("trees/find_execution", execution_id=execution_id, **owner)
    if not found:  # the id may have been pasted with spaces around it
        return locate(dataset, execution_id.strip(), parameters) if execution_id != execution_id.strip() else None
    (row,) = engine.dicts("ui/record", node_id=found[0][0])
    written = _line_of(dataset, row)
    line, is_rebuilt = written or rebuilt_record(engine, row["node_id"]), written is None
    record, unpriced = record_of(dataset, row), row["unpriced_calls"]
    return Located(found[0][2], row["node_id"], record, unpriced, row["line_number"], line.strip(), is_rebuilt)


def _line_of(dataset: Dataset, row: _Json) -> str | None:
    source = dataset.sources[row["file_number"]]
    if row["byte_offset"] is not None:
        (line,) = read_lines(source, [(row["byte_offset"], row["byte_length"])])
        return line
    return kept_line(dataset.engine, row) if source.kept_in else None


def detail_of(located: Located) -> Detail:
    nodes = _depth_first(json.loads(located.line, parse_int=float))  # `int` refuses thousands of digits
    parts, room, is_cut = [], limits.LISTED_EVENTS, False
    for depth, fields in islice(nodes, limits.TREE_NODES):
        steps, calls = fields["steps"][: room // 2], fields["toolCalls"][: room // 2]
        room -= len(steps) + len(calls)
        is_cut |= len(steps) + len(calls) < len(fields["steps"]) + len(fields["toolCalls"])
        parts.append(Part(depth, fields, _chain(fields), list(map(_event, steps)), list(map(_event, calls))))
    spans = [event.span for part in parts for event in (*part.steps, *part.tool_calls)]
    axis = Axis([span_of(located.record.started_at, located.record.ended_at), *spans])
    return Detail(parts, axis, is_cut or next(nodes, None) is not None, _indented(located.line))


def _depth_first(record: _Json) -> Iterator[tuple[int, _Json]]:
    pending = [(0, record)]
    while pending:
        depth, fields = pending.pop()
        yield depth, fields
        pending += [(depth + 1, child) for child in reversed(fields["children"])]


def _event(fields: _Json) -> Event:
    return Event(fields, span_of(_time(fields.get("startedAt")), _time(fields.get("endedAt"))), _chain(fields))


def _time(text: str | None) -> str | None:
    """The writer may have masked a step's times."""
    try:
        return format_time(parse_time(text or ""))
    except ValueError:
        return None


def _chain(fields: _Json) -> list[_Json]:
    errors = []
    error = fields.get("error")
    while error:
        errors.append(error)
        error = error.get("cause")
    return errors


def _indented(line: str) -> str | None:
    """With every number and escape spelled as it was exported. `None` if it is too long for a page."""
    if len(line) > limits.SHOWN_RECORD_BYTES:
        return None
    try:
        indented = msgspec.json.format(line, indent=2)
    except (msgspec.DecodeError, RecursionError):
        return line
    return indented if len(indented) <= 4 * limits.SHOWN_RECORD_BYTES else line
