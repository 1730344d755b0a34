"""Finds drift: differences between what the snapshots declare and what the records and eval runs show.

A difference that a missing file could explain is not reported as drift.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from meshhub.common.times import format_time
from meshhub.contracts.interface_usage import ReceivedCalls
from meshhub.contracts.routes import ContractRoutes
from meshhub.contracts.versions import interfaces_by_kind, running_interfaces, version_key
from meshhub.engine.engine import Engine
from meshhub.model.declared import CHECKED_KINDS, EvalRun, Snapshot
from meshhub.model.drift import (
    Drift,
    Route,
    UndescribedConfig,
    UndescribedVersion,
    UnlistedTool,
    UnusedContract,
    UnusedExport,
)
from meshhub.model.federation import DeclaredEdge, Pairing
from meshhub.model.interfaces import Interface


class _WorkflowRuns(NamedTuple):
    """The executions or the eval run of one workflow, in one version and configuration."""

    application: str
    version: str | None
    workflow: str
    config_hash: str | None
    executions: int
    called_executions: int
    last_seen_at: datetime
    needs_no_snapshot: bool = False
    eval_runs: int = 0


def find_drift(
    engine: Engine,
    snapshots: Sequence[Snapshot],
    newest: Mapping[str, Snapshot],
    eval_runs: Sequence[EvalRun],
    pairings: Sequence[Pairing],
    edges: Sequence[DeclaredEdge],
    interfaces: Sequence[Interface] = (),
) -> Drift:
    """`edges` must be the edges of `pairings`, with their usage filled in."""
    routes = ContractRoutes(edges, engine)
    foreign_agents = {
        (name, each.contract)
        for name, snapshot in newest.items()
        for each in (snapshot.contracts.imports if snapshot.contracts else ())
        if each.kind == "a2a" and each.target is None
    }
    stray: list[Route] = []
    unexplained: Counter[str] = Counter()
    for route, unreceived_calls, is_foreign in routes.without_contract:
        if not (is_foreign and (route.from_, route.to) in foreign_agents):
            stray.append(route)
            unexplained[route.to] += unreceived_calls

    ran = [_WorkflowRuns(*row) for row in engine.tuples("drift/versions_run")]
    ran += [
        _WorkflowRuns(
            run.application, run.application_version, run.workflow, run.config_hash, 0, 0, run.ended_at, eval_runs=1
        )
        for run in eval_runs
    ]
    declaring = {name for name, snapshot in newest.items() if snapshot.contracts}
    published = {each.name for each in interfaces}
    return Drift(
        undeclared_calls=[route for route in stray if route.from_ in declaring],
        unused_contracts=[
            UnusedContract(edge.from_, edge.to, edge.kind, edge.contract, edge.target, edge.used_by)
            for edge in sorted(edges, key=lambda edge: (edge.from_, edge.to, edge.contract))
            if edge.usage and edge.usage.calls == 0 and not routes.is_seen(edge)
        ],
        unused_exports=list(_unused_exports(newest, pairings, ran, stray, unexplained)),
        undescribed_versions=_undescribed_versions(snapshots, ran),
        undescribed_configs=_undescribed_configs(snapshots, ran),
        unchecked_calls=[route for route in stray if route.from_ not in declaring and route.to not in published],
        unlisted_tools=_unlisted_tools(engine, interfaces, newest, ran),
    )


def _unlisted_tools(
    engine: Engine, interfaces: Sequence[Interface], newest: Mapping[str, Snapshot], ran: Sequence[_WorkflowRuns]
) -> list[UnlistedTool] | None:
    by_kind = interfaces_by_kind(interfaces)
    tool_lists = {name: versions for (name, kind), versions in by_kind.items() if kind == "mcp.tools"}
    if not tool_lists:
        return None
    last: defaultdict[str, dict[str, datetime]] = defaultdict(dict)
    for each in sorted(ran, key=lambda each: each.last_seen_at):
        if each.executions and each.version is not None:
            last[each.application][each.version] = each.last_seen_at
    # An AGBoss record uses the server's name for an MCP tool, so an unlisted name there is drift. For a call to an
    # agent it uses a name that the caller chose, which proves nothing.
    recording = {each.application for each in ran if not each.needs_no_snapshot}
    agents = {name for name, kind in by_kind if kind == "a2a.card"} | {
        name for name, each in newest.items() if not each.contracts or any(e.skill for e in each.contracts.exports)
    }
    calls = ReceivedCalls(engine, is_complete=False)
    return [
        each
        for name, versions in tool_lists.items()
        for each in calls.unlisted_tools(running_interfaces(versions, last[name]), () if name in agents else recording)
    ]


def _unused_exports(
    newest: Mapping[str, Snapshot],
    pairings: Sequence[Pairing],
    ran: Sequence[_WorkflowRuns],
    stray: Sequence[Route],
    unexplained: Mapping[str, int],
) -> Iterator[UnusedExport]:
    imported = {(each.edge.to, each.edge.kind, each.edge.target, each.imported.tool) for each in pairings}
    called_workflows = {(each.application, each.workflow) for each in ran if each.called_executions}
    called_tools = {(route.to, route.tool) for route in stray if route.tool is not None}
    for name in sorted(newest):
        contracts = newest[name].contracts
        for export in contracts.exports if contracts else ():
            is_skill = export.kind == "a2a"
            is_used = (
                (name, export.kind, export.skill if is_skill else export.expose, export.tool) in imported
                or (name, export.workflow) in called_workflows
                or (name, export.tool) in called_tools
            )
            if export.kind in CHECKED_KINDS and not is_used:
                offered = export.skill if is_skill else export.tool
                yield UnusedExport(name, export.kind, offered or "", export.expose, unexplained.get(name) or None)


def _undescribed_versions(snapshots: Sequence[Snapshot], ran: Sequence[_WorkflowRuns]) -> list[UndescribedVersion]:
    described: defaultdict[str, list[str]] = defaultdict(list)
    for snapshot in sorted(snapshots, key=lambda each: version_key(each.version)):
        described[snapshot.name].append(snapshot.version)
    groups: defaultdict[tuple[str, str], list[_WorkflowRuns]] = defaultdict(list)
    for each in ran:
        is_expected = described[each.application] or not each.needs_no_snapshot
        if is_expected and each.version is not None and each.version not in described[each.application]:
            groups[each.application, each.version].append(each)
    return [
        UndescribedVersion(name, version, described[name], *_totals(groups[name, version]))
        for name, version in sorted(groups, key=lambda key: (key[0], version_key(key[1])))
    ]


def _undescribed_configs(snapshots: Sequence[Snapshot], ran: Sequence[_WorkflowRuns]) -> list[UndescribedConfig]:
    described = {(each.name, flow.name, flow.config_hash) for each in snapshots for flow in each.workflows}
    groups: defaultdict[tuple[str, str, str], list[_WorkflowRuns]] = defaultdict(list)
    for each in ran:
        if (
            each.config_hash is not None
            and (key := (each.application, each.workflow, each.config_hash)) not in described
        ):
            groups[key].append(each)
    return [UndescribedConfig(*key, *_totals(groups[key])) for key in sorted(groups)]


def _totals(group: Sequence[_WorkflowRuns]) -> tuple[int, int, str]:
    last_seen = max(each.last_seen_at for each in group)
    return sum(each.executions for each in group), sum(each.eval_runs for each in group), format_time(last_seen)
