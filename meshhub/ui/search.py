"""Finds root executions. An empty parameter is no filter, and every value is matched as plain text."""

import json
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode

from meshhub.common.dimensions import Condition, parse_condition
from meshhub.common.errors import UsageError
from meshhub.common.times import format_time
from meshhub.common.value import Value
from meshhub.dataset import Dataset
from meshhub.ui.paging import Paging, paging_of

# Each parameter of the address, and its name in the query.
_PARAMETERS = {
    "q": "text",
    "application": "application",
    "tenant": "tenant",
    "workflow": "workflow",
    "status": "status",
    "from": "since",
    "to": "until",
    "caller": "caller",
    "receiver": "receiver",
    "calls": "calls",
    "error": "error",
    "cause": "cause",
    "causeApplication": "cause_application",
    "causeWorkflow": "cause_workflow",
    "causeStep": "cause_step",
    "causeDependency": "cause_peer",
    "causeExact": "exact",
    "requests": "requests",
    "tool": "tool",
    "toolCalls": "tool_calls",
    "message": "message",
    "step": "step",
    "stepWorkflow": "step_workflow",
    "sort": "sort",
}
_DIMENSIONS = ("model", "where")  # These parameters become conditions, like those of `--where`.
# The form has one field for all of these, so that choosing another cause leaves no part of the last one in force.
_OF_A_CAUSE = ("cause", "causeApplication", "causeWorkflow", "causeStep", "causeDependency", "causeExact")
_CHOICES = {"calls": ("failed",), "toolCalls": ("failed",), "requests": ("all", "failed")}
_TYPED = ("q", "tenant", "from", "to", "model", "tool", "message", "where")
_BETWEEN_CONDITIONS = re.compile(r"\s+and\s+(?=[^=\s]+\s*!?=)")
_TRACE = re.compile(r"(?:traceparent:?\s*)?(?:[0-9a-f]{2}-([0-9a-f]{32})-[0-9a-f]{16}-[0-9a-f]{2}|([0-9a-f]{32}))")
_EARLIEST = "0000-00-00T00:00:00.000Z"
_LOST_PLUS = re.compile(r"(?<=:\d\d) (?=\d\d:?\d\d$)|(?<=\.\d{3}) (?=\d\d:?\d\d$)")  # A URL turns + into a space.
_LONE_DIGIT = re.compile(r"(?<=[-T :])\d(?!\d)")  # as in 2026-10-2 9:00


class BadSearchError(Exception):
    """What was typed into the search cannot be read."""


class Record(Value, frozen=True, kw_only=True):
    application: str
    workflow: str
    execution_id: str
    root_execution_id: str
    thread_id: str | None = None
    tenant_id: str
    status: str
    started_at: str
    ended_at: str | None = None
    duration_ms: int | None = None
    spend_usd: float
    error_code: str | None = None
    file: str


class RecordExtras(NamedTuple):
    """What the search page shows of a record in addition to the API's fields."""

    cause_code: str | None
    cause_application: str | None
    shown_usd: float  # In a list of requests, this is the spend of the whole request.
    unpriced_calls: int | None
    visits: int | None  # How often it visited the step that was searched for.


class SearchResult(NamedTuple):
    """One page of a search's results.

    `filters` are the parameters that took effect, as they were typed. `period` has `from` and `to` as they were parsed.
    """

    filters: dict[str, str]
    period: dict[str, str]
    paging: Paging
    total: int
    records: list[Record]
    findings: list[RecordExtras]  # One for each record.
    visits: int | None = None  # How often all the matching records visited the step that was searched for.


def trace_id_in(typed: str) -> str | None:
    """The id of the trace, if what was typed is one, or is a `traceparent` header."""
    found = _TRACE.fullmatch(typed.strip().lower())
    return found and (found[1] or found[2])


def filters_of(parameters: Mapping[str, str]) -> dict[str, str]:
    """The parameters that narrow or order a search. What is typed or pasted loses the spaces around it."""
    given = {name: parameters.get(name, "") for name in (*_PARAMETERS, *_DIMENSIONS)}
    given |= {name: given[name].strip() for name in _TYPED}
    given |= {name: value for name, value in parse_qsl(parameters.get("rootCause", "")) if name in _OF_A_CAUSE}
    return {name: value for name, value in given.items() if value and value in _CHOICES.get(name, (value,))}


def cause_choice(filters: Mapping[str, str]) -> str:
    """The value of the form's field `rootCause` that stands for these filters."""
    return urlencode({name: filters[name] for name in _OF_A_CAUSE if name in filters})


def search(dataset: Dataset, parameters: Mapping[str, str], *, as_a_page: bool = False) -> SearchResult:
    """Runs a search, or raises `BadSearchError`. With `as_a_page`, a bare trace id finds only the request's root."""
    filters, paging = filters_of(parameters), paging_of(parameters)
    period: dict[str, str] = {name: bound_of(filters[name], name) for name in ("from", "to") if name in filters}
    values = {in_query: (filters | period).get(name) for name, in_query in _PARAMETERS.items()}
    trace_id = trace_id_in(filters.get("q", ""))
    values |= {
        "text": trace_id or values["text"],
        "trace_id": trace_id if as_a_page and filters.keys() <= {"q", "sort", "requests"} else None,
        "conditions": _conditions(filters),
    }
    counted, *rows = dataset.engine.dicts("ui/search", **values, most=paging.limit, skipped=paging.offset)
    findings = [RecordExtras._make(row[name] for name in RecordExtras._fields) for row in rows]
    records = [record_of(dataset, row) for row in rows]
    return SearchResult(filters, period, paging, counted["total"], records, findings, counted["visits"])


def _conditions(filters: Mapping[str, str]) -> str | None:
    conditions = [Condition("model", filters["model"])] if "model" in filters else []
    for typed in _BETWEEN_CONDITIONS.split(filters["where"]) if "where" in filters else ():
        try:
            conditions.append(parse_condition(typed))
        except UsageError:
            raise BadSearchError(f"where: {typed!r} is not KEY=VALUE or KEY!=VALUE") from None
    return json.dumps([each._asdict() for each in conditions]) if conditions else None


def record_of(dataset: Dataset, row: Mapping[str, Any]) -> Record:
    """Builds a `Record` from a row of `marts.search_index`."""
    ended_at = row["ended_at"] and format_time(row["ended_at"].replace(tzinfo=UTC))
    known = {**row, "ended_at": ended_at, "file": dataset.sources[row["file_number"]].name}
    return Record(**{name: known[name] for name in Record.__struct_fields__})


def bound_of(typed: str, parameter: str) -> str:
    """Parses a typed time into the format of start times. The default zone is UTC, and `2026-10` means October 1."""
    text = _LOST_PLUS.sub("+", typed.strip().upper()).removesuffix("UTC").rstrip()
    text = _LONE_DIGIT.sub(r"0\g<0>", text)
    if text and _EARLIEST.startswith(re.sub("[0-9]", "0", text)):
        text = (text + _EARLIEST[len(text) :]).replace("-00", "-01")
    try:
        moment = datetime.fromisoformat(re.sub(r" (?=[+-]\d)", "", text))
        return format_time(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
    except (ValueError, OverflowError):
        examples = "2026-10, 2026-10-13, 2026-10-13 14:00 (UTC) or 2026-10-13T14:00+02:00"
        raise BadSearchError(f"{parameter}: {typed!r} is not a time such as {examples}") from None
