"""`--application` and `--team`: a dataset that reports on some applications, with the figures of the whole mesh.

`--tenant` needs nothing here but the check of its names: like a window, it leaves records out before any is counted.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar

from msgspec.structs import replace

from meshhub.common.errors import UsageError
from meshhub.common.nearest import no_such_name
from meshhub.dataset import Dataset
from meshhub.model.causes import CauseEvidence, ContractEvidence
from meshhub.model.changes import Change, DayFigures
from meshhub.model.drift import Drift
from meshhub.model.federation import ContractCheck, DeclaredEdge, Federation
from meshhub.model.health import Health
from meshhub.model.inputs import Described
from meshhub.model.observed import Edge, RadarRow, RecordHealth
from meshhub.model.spend import ModelSpend

Item = TypeVar("Item")

_ENDS = ("application", "from_", "to")


def narrowed(dataset: Dataset) -> Dataset:
    """The dataset as its settings ask to see it."""
    return dataset if dataset.settings.focus is None else FocusedDataset(dataset, dataset.settings.focus)


def require_known_names(*datasets: Dataset) -> None:
    """Raises for a tenant, an application or a team that none of them has. They are closed then."""
    settings = datasets[0].settings
    if not (settings.tenants or settings.focus):
        return
    seen = [row for each in datasets for row in each.engine.tuples("narrowing/names")]
    applications = {name for name, _ in seen}.union(*(each.whole.applications for each in datasets))
    faults = [
        *(no_such_name("--tenant", name, known) for known in [{id_ for _, id_ in seen}] for name in settings.tenants),
        *(no_such_name("--application", name, applications) for name in settings.applications),
    ]
    for team in settings.teams:
        if applications.isdisjoint(members := settings.config.members_of(team)):
            faults.append(f"--team {team}: no input names any of its applications, {', '.join(members)}")
    for fault in filter(None, faults):
        for each in datasets:
            each.close()
        raise UsageError("usage.option-value", fault)


class FocusedDataset(Dataset):
    """Each result is the whole mesh's, less what does not touch `focus`. Trees and spend are narrowed in SQL."""

    def __init__(self, whole: Dataset, focus: Collection[str]) -> None:
        self._whole, self.focus = whole, frozenset(focus)
        self.newest, self.suites = self._by_name(whole.newest), self._by_name(whole.suites)
        self.eval_runs = self._touching(whole.eval_runs)

    def __getattr__(self, name: str) -> Any:
        """The files, the engine and the rest of the reading are shared."""
        return getattr(self._whole, name)

    def _by_name(self, items: Mapping[str, Item]) -> dict[str, Item]:
        return {name: each for name, each in items.items() if self.reports_on(name)}

    def _touching(self, items: Iterable[Item], ends: Sequence[str] = _ENDS) -> list[Item]:
        return [each for each in items if self.reports_on(*(getattr(each, end, None) for end in ends))]

    @property
    def whole(self) -> Dataset:
        return self._whole

    def refreshed(self) -> Dataset:
        newer = self._whole.refreshed()
        return self if newer is self._whole else narrowed(newer)

    @cached_property
    def applications(self) -> list[str]:
        return list(filter(self.reports_on, self._whole.applications))

    @cached_property
    def snapshots(self) -> list[Described]:
        return self._touching(self._whole.snapshots, ["name"])

    @cached_property
    def contracts(self) -> ContractCheck:
        return self.narrow_contracts(self._whole.contracts)

    @cached_property
    def records(self) -> dict[str, RecordHealth]:
        return self._by_name(self._whole.records)

    @cached_property
    def edges(self) -> list[Edge]:
        return self._touching(self._whole.edges)

    @cached_property
    def declared_edges(self) -> list[DeclaredEdge]:
        return self._touching(self._whole.declared_edges)

    @cached_property
    def drift(self) -> Drift:
        drift = self._whole.drift
        return replace(drift, **{name: self._touching(getattr(drift, name)) for name in drift.__struct_fields__})

    @cached_property
    def health(self) -> list[Health]:
        return self._touching(self._whole.health)

    @cached_property
    def cause_evidence(self) -> list[CauseEvidence]:
        """Those that lie in these applications, or made one of them fail."""
        return [each for each in self._whole.cause_evidence if self.reports_on(each.cause.application, *each.victims)]

    @cached_property
    def contract_evidence(self) -> list[ContractEvidence]:
        everyone = self._whole.contract_evidence
        return [each for each in everyone if self.reports_on(each.refusals.consumer, each.refusals.producer)]

    @cached_property
    def model_spend(self) -> list[ModelSpend]:
        return self._touching(self._whole.model_spend)

    @cached_property
    def changes(self) -> list[Change]:
        return self._touching(self._whole.changes)

    @cached_property
    def days(self) -> dict[str, list[DayFigures]]:
        return self._by_name(self._whole.days)

    @cached_property
    def radar(self) -> list[RadarRow]:
        return self._touching(self._whole.radar)

    @cached_property
    def federation(self) -> Federation:
        contracts, reach = self.contracts, self._whole.federation.unstable_reach
        reach = [
            each for each in reach if self.reports_on(each.application, *(to.application for to in each.consumers))
        ]
        return Federation(contracts.problems, contracts.undeclared, reach, contracts.unchecked)
