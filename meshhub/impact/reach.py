"""Finds who is affected if an application breaks: its callers, then their callers, and so on."""

from collections import defaultdict
from collections.abc import Mapping

from meshhub.common.errors import UsageError
from meshhub.common.text import did_you_mean
from meshhub.common.times import format_time
from meshhub.common.value import Value
from meshhub.dataset import Dataset
from meshhub.model.federation import DeclaredEdge
from meshhub.model.inputs import Inputs
from meshhub.model.observed import Edge


class Link(Value, frozen=True):
    """A caller's dependence on `to`. `via` holds `declared`, `observed` or both. `calls` counts the observed calls."""

    to: str
    via: list[str]
    contracts: list[str]
    workflows: list[str]
    tools: list[str]
    calls: int | None = None


class Reached(Value, frozen=True):
    """An affected application. `path` is a shortest chain of calls from it to the broken one.

    `links` are all its direct dependences that lead to the broken one, and `workflows` are those that use them.
    """

    application: str
    hops: int
    path: list[str]
    workflows: list[str]
    links: list[Link]


class EntryRequests(Value, frozen=True, kw_only=True):
    """The requests that entered the mesh at one workflow and passed through the broken application.

    `all_requests` counts all that entered there, and `executions` holds the ids of the newest that passed through.
    """

    application: str
    workflow: str
    called_by: str | None = None
    requests: int
    all_requests: int
    failed: int
    last_started_at: str
    executions: list[str]


class Impact(Value, frozen=True):
    """`undeclared` lists the unreached applications that have no readable contracts, and so may still depend on it."""

    application: str
    reached: list[Reached]
    entry_requests: list[EntryRequests]
    undeclared: list[str]
    inputs: Inputs


def impact_of(application: str, dataset: Dataset, most_executions: int) -> Impact:
    whole = dataset.whole  # a path may lead through applications that are not reported on
    if application not in whole.applications:
        sharing = whole.shared_names.get(application)
        advice = f": name one of {', '.join(sharing)}" if sharing else did_you_mean(application, whole.applications)
        raise UsageError("usage.option-value", f"no input names the application {application}{advice}")
    links = _links(whole)
    paths = _paths_to(application, links)
    reached = []
    for name in sorted(
        filter(dataset.reports_on, paths.keys() - {application}), key=lambda name: (len(paths[name]), name)
    ):
        leading = [link for to, link in sorted(links[name].items()) if to in paths]
        workflows = sorted({workflow for link in leading for workflow in link.workflows})
        reached.append(Reached(name, len(paths[name]) - 1, paths[name], workflows, leading))
    entries = [
        EntryRequests(last_started_at=format_time(row.pop("last_started_at")), **row)
        for row in dataset.engine.dicts("impact/entry_requests", application=application, most=most_executions)
        if dataset.reports_on(row["application"])
    ]
    declaring = {name for name, snapshot in dataset.newest.items() if snapshot.contracts}
    undeclared = [name for name in dataset.applications if name not in paths and name not in declaring]
    return Impact(application, reached, entries, undeclared, dataset.inputs)


def _links(dataset: Dataset) -> dict[str, dict[str, Link]]:
    """Every dependence, by caller and then by receiver. An application's calls to itself are left out."""
    declared: defaultdict[tuple[str, str], list[DeclaredEdge]] = defaultdict(list)
    for edge in dataset.contracts.edges:
        declared[edge.from_, edge.to].append(edge)
    observed = {(edge.from_, edge.to): edge for edge in dataset.edges}
    links: defaultdict[str, dict[str, Link]] = defaultdict(dict)
    for caller, receiver in declared.keys() | observed.keys():
        if caller != receiver:
            links[caller][receiver] = _link(receiver, declared[caller, receiver], observed.get((caller, receiver)))
    return links


def _link(to: str, declared: list[DeclaredEdge], observed: Edge | None) -> Link:
    uses = [use for edge in declared for use in edge.used_by]
    return Link(
        to,
        via=[word for word, edges in (("declared", declared), ("observed", observed)) if edges],
        contracts=sorted({edge.contract for edge in declared}),
        workflows=sorted({use.workflow for use in uses}.union(observed.workflows if observed else ())),
        tools=sorted({use.tool for use in uses}.union(observed.tools if observed else ())),
        calls=observed.calls if observed else None,
    )


def _paths_to(broken: str, links: Mapping[str, Mapping[str, Link]]) -> dict[str, list[str]]:
    """A shortest path from each caller to `broken`. Ties are broken by name."""
    callers = defaultdict(list)
    for caller, own in links.items():
        for receiver in own:
            callers[receiver].append(caller)
    paths, ring = {broken: [broken]}, [broken]
    while ring:
        wider = []
        for receiver in sorted(ring):
            for caller in callers[receiver]:
                if caller not in paths:
                    paths[caller] = [caller, *paths[receiver]]
                    wider.append(caller)
        ring = wider
    return paths
