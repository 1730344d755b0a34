"""`--application` and `--team`: which applications are reported on, and how that filters each kind of result.

The figures are still computed over the whole mesh. `--tenant` is handled elsewhere: like a window, it drops records
before anything is counted.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from msgspec.structs import asdict, replace

from meshhub.model.causes import CauseEvidence, ContractEvidence
from meshhub.model.drift import Drift
from meshhub.model.federation import ContractCheck, UnstableReach
from meshhub.model.inputs import Described

Item = TypeVar("Item")

_FIELDS_THAT_NAME_AN_APPLICATION = ("application", "from_", "to")


class Focus(NamedTuple):
    applications: frozenset[str] | None = None  # None for all

    def covers(self, *applications: str | None) -> bool:
        """Whether any of `applications` is reported on."""
        return self.applications is None or not self.applications.isdisjoint(applications)

    def names(self, names: Iterable[str]) -> list[str]:
        return list(filter(self.covers, names))

    def by_name(self, items: Mapping[str, Item]) -> dict[str, Item]:
        return {name: each for name, each in items.items() if self.covers(name)}

    def rows(self, items: Iterable[Item]) -> list[Item]:
        """The items of a covered application, and the edges with one at either end."""
        fields = _FIELDS_THAT_NAME_AN_APPLICATION
        return [each for each in items if self.covers(*(getattr(each, field, None) for field in fields))]

    def snapshots(self, snapshots: Sequence[Described]) -> list[Described]:
        return [each for each in snapshots if self.covers(each.name)]

    def contracts(self, contracts: ContractCheck) -> ContractCheck:
        pairings = [each for each in contracts.pairings if self.covers(each.edge.from_, each.edge.to)]
        return ContractCheck(pairings, self.names(contracts.undeclared))

    def drift(self, drift: Drift) -> Drift:
        return replace(drift, **{name: each and self.rows(each) for name, each in asdict(drift).items()})

    def causes(self, evidence: Sequence[CauseEvidence]) -> list[CauseEvidence]:
        """The causes that lie in a covered application, or made one fail."""
        return [each for each in evidence if self.covers(each.cause.application, *each.victims)]

    def refusals(self, evidence: Sequence[ContractEvidence]) -> list[ContractEvidence]:
        return [each for each in evidence if self.covers(each.refusals.consumer, each.refusals.producer)]

    def reach(self, reach: Sequence[UnstableReach]) -> list[UnstableReach]:
        """The unstable suites of a covered application, and those that reach one."""
        return [each for each in reach if self.covers(each.application, *(to.application for to in each.consumers))]


EVERYTHING = Focus()
