"""The lists in each application's view: the rows of the page's other views that concern that application."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from meshhub.common import limits
from meshhub.dataset import Dataset
from meshhub.model.causes import CauseEvidence
from meshhub.model.interfaces import Interface, InterfaceUsage, PublishedTool, Skill
from meshhub.report.attention import Item
from meshhub.report.contracts import Contract
from meshhub.report.html.dependencies import dependencies_of
from meshhub.report.incidents import Incident
from meshhub.report.interfaces import published_of

_Thing = TypeVar("_Thing")

_ROOMY_VIEWS, _FEWEST_ROWS = 18, 3
_FOLDED_CAUSES_FOR_EACH_SHOWN = 3


class OwnLists:
    """Each `…_of` attribute is a list by application. `held` counts those that the full view shows, by view."""

    def __init__(
        self,
        dataset: Dataset,
        attention: Sequence[Item],
        incidents: Sequence[Incident],
        contracts: Sequence[Contract],
        *,
        is_served: bool,
    ) -> None:
        # The more applications there are, the fewer rows each gets, so that the page stays small.
        fair = limits.PAGE_OWN_ROWS * _ROOMY_VIEWS // (len(dataset.applications) or 1)
        self.own_rows = min(max(fair, _FEWEST_ROWS), limits.PAGE_OWN_ROWS)
        self.cause_rows = limits.PAGE_TABLE_ROWS if is_served else self.own_rows * (1 + _FOLDED_CAUSES_FOR_EACH_SHOWN)
        self.dependencies = dependencies_of(dataset)
        least = max(limits.PAGE_NAMES, sum(bool(each.failing_in) for each in self.dependencies))
        self.dependency_rows = max(least, limits.PAGE_TABLE_ROWS) if is_served else least
        self.listed_dependencies = {each.anchor for each in self.dependencies[: self.dependency_rows]}
        self.held: dict[str, Counter[str]] = {}
        self.items_of = _by_application(attention, lambda each: each.applications)
        self.incidents_of = _by_application(incidents, lambda each: each.applications)
        self.published_by = _by_application(published_of(dataset), lambda each: [each.interface.name])
        self.contracts_of = self._of_view("contracts", contracts, lambda each: [each.edge.from_, each.edge.to])
        self.steps_of = self._of_view("radar", dataset.radar, lambda each: [each.application])
        self.dependencies_of = self._of_view(
            "dependencies", self.dependencies, lambda each: each.applications, self.dependency_rows
        )
        self.causes_of = _by_application(dataset.cause_evidence, lambda each: [each.cause.application, *each.victims])
        for name, causes in self.causes_of.items():
            self.causes_of[name] = _most_failures_first(causes, name)

    def _of_view(
        self, view: str, rows: Sequence[_Thing], touched: Callable[[_Thing], Iterable[str]], most: int | None = None
    ) -> dict[str, list[_Thing]]:
        self.held[view] = Counter(name for row in rows[: most or limits.PAGE_TABLE_ROWS] for name in set(touched(row)))
        return _by_application(rows, touched)


def failed_by(causes: Iterable[CauseEvidence], application: str) -> int:
    """How many of the application's executions these causes failed."""
    return sum(each.victims.get(application, 0) for each in causes)


def most_called(interface: Interface, usage: Mapping[str, InterfaceUsage]) -> list[PublishedTool | Skill]:
    def calls(name: str) -> int:
        return sum(each.calls for each in usage[name].callers) + (usage[name].untraced_calls or 0)

    return sorted(interface.offers.values(), key=lambda each: -calls(each.name))


def _most_failures_first(causes: Iterable[CauseEvidence], application: str) -> list[CauseEvidence]:
    """Sorts by the application's own failures. A cause that failed only its callers counts theirs."""
    return sorted(causes, key=lambda each: -each.victims.get(application, each.cause.executions))


def _by_application(things: Iterable[_Thing], touched: Callable[[_Thing], Iterable[str]]) -> dict[str, list[_Thing]]:
    found: defaultdict[str, list[_Thing]] = defaultdict(list)
    for thing in things:
        for name in set(touched(thing)):
            found[name].append(thing)
    return found
