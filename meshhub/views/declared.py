"""The rows of the views that come from snapshots, eval runs and the load itself, keyed by their columns' names."""

from collections.abc import Callable, Iterator
from typing import Any

from msgspec.structs import asdict

from meshhub.common.version import VERSION
from meshhub.dataset import Dataset
from meshhub.formats.agboss.record_shape import RECORD_KIND
from meshhub.formats.database.layout import FORMAT_VERSION
from meshhub.model.declared import EvalRun
from meshhub.model.federation import DeclaredEdge
from meshhub.model.observed import Usage
from meshhub.views.answers import canary_rows, cause_rows, change_rows, forecast_rows, saving_rows

Rows = Iterator[dict[str, Any]]


def _applications(dataset: Dataset) -> Rows:
    for name in dataset.applications:
        snapshot = dataset.newest.get(name)
        yield {
            "application": name,
            "application_version": snapshot and snapshot.version,
            "is_described": snapshot is not None,
            "has_contracts": bool(snapshot and snapshot.contracts),
            "has_records": name in dataset.records,
            "channels": snapshot and [{"name": each.name, "is_role": bool(each.is_role)} for each in snapshot.channels],
            "file": snapshot and snapshot.file,
        }


def _workflows(dataset: Dataset) -> Rows:
    for snapshot in dataset.newest.values():
        for workflow in snapshot.workflows:
            yield {
                "application": snapshot.name,
                "application_version": snapshot.version,
                "workflow": workflow.name,
                "workflow_version": workflow.version,
                "config_hash": workflow.config_hash,
                "file": snapshot.file,
            }


def _components(dataset: Dataset) -> Rows:
    for snapshot in dataset.newest.values():
        for workflow in snapshot.workflows:
            owner = {"application": snapshot.name, "workflow": workflow.name}
            for node in workflow.nodes:
                yield owner | {"component": node.name, "is_tool": False, "kind": node.kind, "server": None}
            for tool in workflow.tools:
                yield owner | {"component": tool.name, "is_tool": True, "kind": tool.kind, "server": tool.server}


def _contract(dataset: Dataset, edge: DeclaredEdge) -> dict[str, Any]:
    ends = {"from_application": edge.from_, "to_application": edge.to}
    return asdict(edge) | ends | {"file": dataset.newest[edge.from_].file}


def _contracts(dataset: Dataset) -> Rows:
    for edge, pairing in zip(dataset.declared_edges, dataset.contracts.pairings, strict=True):
        usage = edge.usage or Usage(is_known=False)
        yield (
            _contract(dataset, edge)
            | asdict(usage)
            | {"is_checked": pairing.is_checked, "is_usage_known": usage.is_known}
        )


def _federation_problems(dataset: Dataset) -> Rows:
    for pairing in dataset.contracts.pairings:
        for problem in pairing.problems:
            own = {"blast_radius": pairing.edge.used_by, "example": problem.example_text}
            yield _contract(dataset, pairing.edge) | asdict(problem) | own


def _runs(dataset: Dataset) -> Iterator[tuple[EvalRun, dict[str, Any]]]:
    latest = {suite.file for suites in dataset.suites.values() for suite in suites}
    return ((run, asdict(run) | {"is_latest": run.file in latest}) for run in dataset.eval_runs)


def _eval_runs(dataset: Dataset) -> Rows:
    for run, row in _runs(dataset):
        yield row | {
            "cases": run.summary.cases,
            "pass_at_k_cases": run.summary.pass_at_k,
            "pass_hat_k_cases": run.summary.pass_hat_k,
            "unstable_cases": run.summary.unstable,
            "is_experiment": run.is_experiment,
            "chaos_rate": run.chaos and run.chaos.rate,
        }


def _eval_cases(dataset: Dataset) -> Rows:
    for run, row in _runs(dataset):
        for position, case in enumerate(run.cases, 1):
            yield row | asdict(case) | {"position": position, "case_name": case.name}


def _files(dataset: Dataset) -> Rows:
    read = [source for source in dataset.sources if not source.kept_in]
    for file, source in zip(dataset.files, read, strict=True):
        yield {
            "file": file.file,
            "kind": file.kind,
            "size_bytes": source.size,
            "record_lines": file.count if file.kind == RECORD_KIND else None,
            "skipped_lines": file.skipped_lines or 0,
        }


def _hub_info(dataset: Dataset) -> Rows:
    yield {
        "format_version": FORMAT_VERSION,
        "meshhub_version": VERSION,
        "window_since": dataset.settings.since,
        "window_until": dataset.settings.until,
        "skipped_lines": dataset.inputs.skipped_lines or 0,
        "duplicates": dataset.inputs.duplicates,
        "warnings": dataset.warnings,
        "only_tenants": list(dataset.settings.tenants) or None,
        "only_applications": dataset.settings.focus,
        "only_teams": list(dataset.settings.teams) or None,
        "only_where": list(map(str, dataset.settings.conditions)) or None,
    }


ROWS: dict[str, Callable[[Dataset], Rows]] = {
    "applications": _applications,
    "workflows": _workflows,
    "components": _components,
    "contracts": _contracts,
    "federation_problems": _federation_problems,
    "eval_runs": _eval_runs,
    "eval_cases": _eval_cases,
    "causes": cause_rows,
    "dependencies": lambda dataset: map(asdict, dataset.dependencies),
    "changes": change_rows,
    "canaries": canary_rows,
    "forecast": forecast_rows,
    "savings": saving_rows,
    "files": _files,
    "hub_info": _hub_info,
}
