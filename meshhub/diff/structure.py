"""What one hub has and the other lacks, by name. File names and the order of reading never count as a change."""

from collections.abc import Callable, Mapping
from typing import Generic, NamedTuple, TypeVar

import msgspec

from meshhub.common.value import Value
from meshhub.contracts.problem_changes import Found, problem_changes
from meshhub.contracts.usage import with_usage
from meshhub.dataset import Dataset
from meshhub.model.federation import DeclaredEdge, Problem
from meshhub.model.observed import Edge, Usage

Item = TypeVar("Item")
_Key = tuple[str, ...]


class Changes(Value, Generic[Item], frozen=True):
    added: list[Item]
    removed: list[Item]


class WorkflowName(Value, frozen=True):
    application: str
    workflow: str


class ExportName(Value, frozen=True):
    """`name` is the A2A skill, or the MCP `expose` and tool."""

    application: str
    kind: str
    name: str


class NewVersion(Value, frozen=True):
    """The newest snapshots differ. One is `None` where the application is known without a snapshot."""

    application: str
    old: str | None = None
    new: str | None = None


class UsedProblem(Problem, frozen=True):
    usage: Usage | None = None


class Problems(Value, frozen=True):
    """`unchecked` were in the old hub, and the new one lacks a snapshot to tell whether they still are."""

    new: list[UsedProblem]
    fixed: list[UsedProblem]
    unchecked: list[UsedProblem]


class Pair(NamedTuple):
    old: Dataset
    new: Dataset

    def changes(self, keyed: Callable[[Dataset], Mapping[_Key, Item]]) -> Changes[Item]:
        old, new = keyed(self.old), keyed(self.new)
        added, removed = sorted(new.keys() - old.keys()), sorted(old.keys() - new.keys())
        return Changes([new[key] for key in added], [old[key] for key in removed])

    def versions(self) -> list[NewVersion]:
        old, new = ({name: each.version for name, each in dataset.newest.items()} for dataset in self)
        in_both = sorted(set(self.old.applications) & set(self.new.applications))
        return [NewVersion(name, old.get(name), new.get(name)) for name in in_both if old.get(name) != new.get(name)]

    def reconfigured(self) -> list[WorkflowName]:
        """The workflows whose `configHash` differs."""
        old, new = (
            {(name, flow.name): flow.config_hash for name, each in dataset.newest.items() for flow in each.workflows}
            for dataset in self
        )
        return [WorkflowName(*key) for key in sorted(old.keys() & new.keys()) if old[key] != new[key]]

    def problems(self) -> Problems:
        old, new = self.old, self.new
        changes = problem_changes(old.contracts, new.contracts, new.whole.newest)
        return Problems(*map(self._with_usage, changes))

    def _with_usage(self, problems: list[Found]) -> list[UsedProblem]:
        """The new hub's usage, or the old one's where only that has records of the consumer."""
        problems = sorted(problems, key=lambda found: (found.problem.consumer, found.problem.message))
        old, new = (
            with_usage((each.pairing.edge for each in problems), dataset.engine, dataset.whole.records)
            for dataset in self
        )
        usages = (
            then.usage if now.from_ not in self.new.whole.records else now.usage
            for then, now in zip(old, new, strict=True)
        )
        return [
            UsedProblem(**msgspec.structs.asdict(found.problem), usage=usage)
            for found, usage in zip(problems, usages, strict=True)
        ]


def applications(dataset: Dataset) -> dict[_Key, str]:
    return {(name,): name for name in dataset.applications}


def workflows(dataset: Dataset) -> dict[_Key, WorkflowName]:
    """Those of the newest snapshots, and of an application that has none, those that ran."""
    newest = dataset.newest
    names = [(name, flow.name) for name, snapshot in newest.items() for flow in snapshot.workflows]
    if undescribed := dataset.records.keys() - newest.keys():
        names += [row for row in dataset.engine.tuples("diff/recorded_workflows") if row[0] in undescribed]
    return {name: WorkflowName(*name) for name in names}


def edges(dataset: Dataset) -> dict[_Key, Edge]:
    return {(edge.from_, edge.to): edge for edge in dataset.edges}


def contracts(dataset: Dataset) -> dict[_Key, DeclaredEdge]:
    return {(edge.from_, edge.to, edge.kind, edge.contract, edge.target): edge for edge in dataset.declared_edges}


def exports(dataset: Dataset) -> dict[_Key, ExportName]:
    names = [
        (application, export.kind, export.skill or " ".join(filter(None, (export.expose, export.tool))))
        for application, snapshot in dataset.newest.items()
        for export in (snapshot.contracts.exports if snapshot.contracts else ())
    ]
    return {name: ExportName(*name) for name in names}
