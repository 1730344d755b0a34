"""The whole difference of two hubs, with the period that each side's records cover."""

from meshhub.common.dimensions import Condition
from meshhub.common.value import Value
from meshhub.dataset import Dataset
from meshhub.diff import structure
from meshhub.diff.causes import GrownCause, grown_causes
from meshhub.diff.explanations import Between, explain_difference
from meshhub.diff.figures import Figure, compare_figures
from meshhub.diff.interfaces import InterfaceDifference, interface_difference
from meshhub.diff.spend import SpendChange, compare_spend
from meshhub.diff.structure import Changes, ExportName, NewVersion, Pair, Problems, WorkflowName
from meshhub.model.explanations import Explanation
from meshhub.model.federation import DeclaredEdge
from meshhub.model.inputs import Inputs
from meshhub.model.observed import Edge


class Side(Value, frozen=True):
    inputs: Inputs
    first_started_at: str | None = None
    last_started_at: str | None = None


class Difference(Value, frozen=True):
    old: Side
    new: Side
    problems: Problems
    applications: Changes[str]
    versions: list[NewVersion]
    workflows: Changes[WorkflowName]
    reconfigured_workflows: list[WorkflowName]
    edges: Changes[Edge]
    contracts: Changes[DeclaredEdge]
    exports: Changes[ExportName]
    figures: list[Figure]
    causes: list[GrownCause]
    spend: list[SpendChange]
    interfaces: InterfaceDifference
    explanations: list[Explanation]
    between: Between | None = None


def difference(old: Dataset, new: Dataset, sides: tuple[Condition, Condition] | None = None) -> Difference:
    """`sides` are the conditions of `--between`, by which the two datasets are already narrowed."""
    pair = Pair(old, new)
    explanations, between = explain_difference(old, new, sides)
    return Difference(
        old=_side(old),
        new=_side(new),
        problems=pair.problems(),
        applications=pair.changes(structure.applications),
        versions=pair.versions(),
        workflows=pair.changes(structure.workflows),
        reconfigured_workflows=pair.reconfigured(),
        edges=pair.changes(structure.edges),
        contracts=pair.changes(structure.contracts),
        exports=pair.changes(structure.exports),
        figures=compare_figures(old, new),
        causes=grown_causes(old, new),
        spend=compare_spend(old, new),
        interfaces=interface_difference(old, new),
        explanations=explanations,
        between=between,
    )


def _side(dataset: Dataset) -> Side:
    records = dataset.records.values()
    first = min((each.first_started_at for each in records), default=None)
    return Side(dataset.inputs, first, max((each.last_started_at for each in records), default=None))
