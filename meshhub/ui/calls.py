"""Lists calls between applications: those on one edge, and those of one execution that its tree does not show."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from meshhub.dataset import Dataset
from meshhub.ui.paging import Paging, paging_of

Routes = dict[tuple[str, str, str], list[str]]  # The applications that each (application, workflow, tool) calls.

_FILTERS = ("caller", "receiver", "workflow", "tool", "calls")


class FoundCalls(NamedTuple):
    filters: dict[str, str]
    paging: Paging
    total: int
    calls: list[dict[str, Any]]


def find_calls(dataset: Dataset, parameters: Mapping[str, str]) -> FoundCalls:
    """One page of the calls that match the filters in `parameters`, newest first."""
    values = {name: parameters.get(name) or None for name in _FILTERS}
    if values["calls"] not in ("failed", "refused"):
        values["calls"] = None
    paging = paging_of(parameters)
    counted, *rows = dataset.engine.dicts("ui/calls", **values, most=paging.limit, skipped=paging.offset)
    return FoundCalls({name: value for name, value in values.items() if value}, paging, counted["total"], rows)


def routes_of(dataset: Dataset) -> Routes:
    """The applications that each tool calls, according to the contracts and to the observed calls."""
    declared = [
        (edge.from_, use.workflow, use.tool, edge.to) for edge in dataset.contracts.edges for use in edge.used_by
    ]
    seen = [
        (row["from_"], row["workflow"], row["tool"], row["to"]) for row in dataset.engine.dicts("drift/call_routes")
    ]
    routes: Routes = {}
    for caller, workflow, tool, receiver in dict.fromkeys(declared + seen):
        routes.setdefault((caller, workflow, tool), []).append(receiver)
    return routes


def unmatched_calls(dataset: Dataset, routes: Routes, application: str, record_id: int) -> list[dict[str, Any]]:
    """The record's calls with no known receiver whose tool leads to another application, or that timed out."""
    rows = dataset.engine.dicts("ui/unmatched_calls", record_id=record_id)
    calls = [row | {"receivers": routes.get((application, row["workflow"], row["tool"]), [])} for row in rows]
    return [call for call in calls if call["receivers"] or call["status"] == "timed-out"]
