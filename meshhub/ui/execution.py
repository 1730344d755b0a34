"""Shows one execution in full. Its line is read from the record file only when it is asked for."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import msgspec

from meshhub.common import limits
from meshhub.dataset import Dataset
from meshhub.engine.engine import Engine
from meshhub.engine.exports import kept_line
from meshhub.ingest.raw_lines import read_lines
from meshhub.model.waterfall import ExecutionKey
from meshhub.report.html.waterfall import Drawing
from meshhub.report.links import Links
from meshhub.ui.paging import Paging, paging_of
from meshhub.ui.search import Record, record_of, trace_id_in

_Json = Mapping[str, Any]


class Located(NamedTuple):
    """An execution and the record that holds it, as itself or as a child. `request_id` is the root of its request."""

    execution_id: str
    node_id: int
    request_id: int
    record: Record
    unpriced_calls: int | None
    line_number: int
    line: str
    is_rebuilt: bool  # No file has it as a line, so it was rebuilt from the tables.

    @property
    def key(self) -> ExecutionKey:
        return ExecutionKey(self.execution_id, self.record.application, self.record.tenant_id)


class PagedRows:
    """The rows of a long waterfall that one page shows. By default, the page is that of the asked execution."""

    def __init__(self, drawing: Drawing, asked: ExecutionKey, links: Links, parameters: Mapping[str, str]) -> None:
        self.asked, self._links = asked, links
        most = limits.WATERFALL_ROWS
        first = paging_of(parameters).offset if "offset" in parameters else drawing.place_of(asked)
        self.offset = min(first, drawing.size - 1) // most * most
        self.paging = Paging(self.offset, most)
        self.filters = {"id": asked.execution_id, "application": asked.application, "tenant": asked.tenant_id}
        self.cause_link = next((self.link_to(number) for number, row in enumerate(drawing.rows) if row.is_cause), "")
        drawing.lines = drawing.lines[self.offset : self.offset + most]

    def link_to(self, number: int) -> str:
        is_here = 0 <= number - self.offset < limits.WATERFALL_ROWS
        return f"{'' if is_here else self._links.route('/execution', **self.filters, offset=number)}#row.{number}"


def locate(dataset: Dataset, execution_id: str, parameters: Mapping[str, str]) -> Located | None:
    """Finds an execution. The parameters `application` and `tenant` choose among several with the same id.

    `callerOf` is the tenant of an execution that this one called. A call may cross tenants, so that tenant is preferred
    but not required.
    """
    engine = dataset.engine
    application, tenant = parameters.get("application") or None, parameters.get("tenant") or None
    tenants = [tenant] if tenant else dict.fromkeys([parameters.get("callerOf") or None, None])
    # An id may have been pasted with spaces around it, or within a `traceparent`.
    for wanted in dict.fromkeys([execution_id, execution_id.strip(), trace_id_in(execution_id) or execution_id]):
        for tenant_id in tenants:
            asked = {"execution_id": wanted, "application": application, "tenant_id": tenant_id}
            for record_id, root_id, found_id in engine.tuples("trees/find_execution", **asked):
                (row,) = engine.dicts("ui/record", node_id=record_id)
                written = _line_of(dataset, row)
                line = (written or rebuilt_record(engine, record_id)).strip()
                place = (found_id, record_id, record_id if root_id is None else root_id)
                return Located(
                    *place, record_of(dataset, row), row["unpriced_calls"], row["line_number"], line, not written
                )
    return None


def _line_of(dataset: Dataset, row: _Json) -> str | None:
    source = dataset.sources[row["file_number"]]
    if row["byte_offset"] is not None:
        (line,) = read_lines(source, [(row["byte_offset"], row["byte_length"])])
        return line
    return kept_line(dataset.engine, row) if source.kept_in else None


def record_fields(located: Located) -> _Json:
    fields: _Json = json.loads(located.line, parse_int=_whole_number)
    return fields


def fields_of(located: Located) -> _Json:
    """The fields of the execution that was asked for, which is the record itself or one of its children."""
    pending = [record := record_fields(located)]
    while pending:
        if (fields := pending.pop())["executionId"] == located.execution_id:
            return fields
        pending += reversed(fields["children"])
    return record


def _whole_number(digits: str) -> int | float:
    return int(digits) if re.fullmatch(r"-?\d{1,99}", digits) else float(digits)  # `int` refuses thousands of digits


def errors_of(fields: _Json) -> list[_Json]:
    """An execution's error, followed by its chain of causes."""
    errors = []
    error = fields.get("error")
    while error:
        errors.append(error)
        error = error.get("cause")
    return errors


def indented(line: str) -> str | None:
    """Indents a record, keeping every number and escape as exported. Returns `None` if it is too long for a page."""
    if len(line) > limits.SHOWN_RECORD_BYTES:
        return None
    try:
        spread = msgspec.json.format(line, indent=2)
    except (msgspec.DecodeError, RecursionError):
        return line
    return spread if len(spread) <= 4 * limits.SHOWN_RECORD_BYTES else line


_LISTS = {"step": "steps", "tool_call": "toolCalls"}


def rebuilt_record(engine: Engine, node_id: int) -> str:
    """Builds a record's JSON from the tables, for an execution that has no line in a file, such as a span's."""
    nodes: dict[int, dict[str, Any]] = {}
    for node, parent, source, text, errors in engine.tuples("ui/record_parts", node_id=node_id):
        fields = outer = json.loads(text)
        for depth, error in enumerate(errors):
            present = {name: value for name, value in error.items() if value is not None}
            outer = outer.setdefault("cause" if depth else "error", present)
        if source in _LISTS:
            nodes[node][_LISTS[source]].append(fields)
            continue
        nodes[node] = fields | {"steps": [], "toolCalls": [], "children": []}
        if parent is not None:
            nodes[parent]["children"].append(nodes[node])
    return json.dumps(nodes[node_id], ensure_ascii=False)
