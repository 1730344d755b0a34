"""The mesh as it runs, and as it would with the candidates. Each running consumer meets each running producer."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

from meshhub.contracts.federation import Checker
from meshhub.contracts.problem_changes import ProblemChanges, problem_changes
from meshhub.dataset import Dataset
from meshhub.gate.deployed import Running, later_versions, running_versions
from meshhub.model.declared import Snapshot
from meshhub.model.federation import ContractCheck, DeclaredEdge, Pairing


class Lineup(NamedTuple):
    """One version of each consumer and of each producer. A candidate stands in for each version in turn."""

    consumers: Mapping[str, Snapshot]
    producers: Mapping[str, Snapshot]
    before: ContractCheck
    after: ContractCheck
    changes: ProblemChanges


class Deployment:
    """`running` is before the candidates, and `planned` after them. `later` holds the signs of a rollback."""

    def __init__(self, dataset: Dataset, candidates: Sequence[Snapshot], stated: Running) -> None:
        self.candidates, self._reports_on, dataset = candidates, dataset.reports_on, dataset.whole
        self._replacing = {each.name: each for each in candidates}
        self.later = {name: own for name, own in later_versions(dataset).items() if name not in stated}
        self.running = running_versions(dataset, stated, self.later)
        self.planned = self.running | {each.name: [each] for each in candidates}
        # Those of which more, or other, than the highest version counts.
        self.rolled_back = {
            name: own
            for name, own in self.running.items()
            if name not in self._replacing and own[-1] is not dataset.newest[name]
        }
        self._checker = Checker()
        turns = range(max(map(len, self.running.values()), default=1))
        self.lineups = [self._lineup(*each) for each in product(turns, turns)]

    @property
    def pairings(self) -> list[Pairing]:
        return [pairing for lineup in self.lineups for pairing in lineup.after.pairings]

    def concerns(self, edge: DeclaredEdge) -> bool:
        """However the gate is narrowed, it sees all that a candidate could break."""
        return self._reports_on(edge.from_, edge.to) or edge.from_ in self._replacing or edge.to in self._replacing

    def _lineup(self, consumer_turn: int, producer_turn: int) -> Lineup:
        consumers, new_consumers = self._at(consumer_turn)
        producers, new_producers = self._at(producer_turn)
        before = self._check(consumers, producers, is_first=not producer_turn)
        after = self._check(new_consumers, new_producers, is_first=not producer_turn) if self.candidates else before
        return Lineup(new_consumers, new_producers, before, after, problem_changes(before, after, new_consumers))

    def _at(self, turn: int) -> tuple[dict[str, Snapshot], dict[str, Snapshot]]:
        """Of the applications that run so many versions: without the candidates, and with them."""
        running = {name: own[turn] for name, own in self.running.items() if turn < len(own)}
        return running, running | {name: each for name, each in self._replacing.items() if name in running or not turn}

    def _check(self, consumers: dict[str, Snapshot], producers: dict[str, Snapshot], is_first: bool) -> ContractCheck:
        """A producer with no snapshot is met in the first turn only."""
        pairings = [
            self._checker.pairing(consumer, each, producers.get(each.target.application))
            for consumer in consumers.values()
            for each in (consumer.contracts.imports if consumer.contracts else ())
            if each.target and (is_first or each.target.application in producers)
        ]
        return ContractCheck(pairings, [name for name, each in consumers.items() if not each.contracts])
