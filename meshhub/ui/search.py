"""Finds root executions. An empty parameter is no filter, and every value is matched as plain text."""

from collections.abc import Mapping
from datetime import UTC
from typing import Any, NamedTuple

from meshhub.common.times import format_time
from meshhub.common.value import Value
from meshhub.dataset import Dataset
from meshhub.ui.paging import Paging, paging_of

# Each parameter of the address, and its name in the query.
_PARAMETERS = {
    "q": "text",
    "application": "application",
    "workflow": "workflow",
    "status": "status",
    "from": "since",
    "to": "until",
    "caller": "caller",
    "receiver": "receiver",
    "calls": "calls",
    "error": "error",
    "step": "step",
    "stepWorkflow": "step_workflow",
    "sort": "sort",
}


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


class Found(NamedTuple):
    """`filters` are the parameters that took effect."""

    filters: dict[str, str]
    paging: Paging
    total: int
    records: list[Record]


def search(dataset: Dataset, parameters: Mapping[str, str]) -> Found:
    filters = {name: parameters[name] for name in _PARAMETERS if parameters.get(name)}
    if filters.get("calls") != "failed":
        filters.pop("calls", None)
    paging = paging_of(parameters)
    values = {in_query: filters.get(name) for name, in_query in _PARAMETERS.items()}
    counted, *rows = dataset.engine.dicts("ui/search", **values, most=paging.limit, skipped=paging.offset)
    return Found(filters, paging, counted["total"], [record_of(dataset, row) for row in rows])


def record_of(dataset: Dataset, row: Mapping[str, Any]) -> Record:
    """From a row of `marts.search_index`."""
    ended_at = row["ended_at"] and format_time(row["ended_at"].replace(tzinfo=UTC))
    known = {**row, "ended_at": ended_at, "file": dataset.sources[row["file_number"]].name}
    return Record(**{name: known[name] for name in Record.__struct_fields__})
