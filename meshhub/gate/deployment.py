"""Works out which versions are running, and checks their contracts with and without the candidates.

Usually an application runs its highest version. After a rollback it may run several, and then each running version of a
consumer is checked against each running version of its producers.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import product
from typing import NamedTuple

from meshhub.common.config import faults_of
from meshhub.common.errors import UsageError
from meshhub.contracts.federation import Checker
from meshhub.contracts.problem_changes import ProblemChanges, problem_changes
from meshhub.contracts.versions import LastStarts, bare_version, rolled_back_to, version_key
from meshhub.dataset import Dataset
from meshhub.gate.policy import Policy
from meshhub.model.declared import Snapshot
from meshhub.model.federation import ContractCheck, DeclaredEdge, Pairing
from meshhub.model.inputs import Described
from meshhub.model.interfaces import Interface

Running = dict[str, list[Snapshot]]  # The running snapshots by application, with the highest version first.


def described(content: Snapshot | Interface) -> Described:
    return Described(content.name, content.version or "", content.file)


def stated_versions(option: str, flags: Sequence[str]) -> dict[str, list[str]]:
    """Parses the APP=VERSION values of `option` into versions by application. An application may have several."""
    stated = defaultdict(list)
    for flag in flags:
        name, _, version = (part.strip() for part in flag.rpartition("="))
        if not (name and version):
            raise UsageError("usage.option-value", f"{option} {flag[:80]!r} is not APP=VERSION, as in billing=1.9.0")
        stated[name].append(version)
    return dict(stated)


def known_versions(dataset: Dataset, flags: Mapping[str, Sequence[str]], policy: Policy) -> dict[str, Sequence[str]]:
    """The deployed versions that the user states, in `--deployed` or else in the settings.

    An application in the settings that no input names is skipped here, and reported by `unknown_applications`.
    """
    try:
        for name, versions in flags.items():
            _require_a_file(dataset, name, versions)
    except ValueError as error:
        raise UsageError("usage.option-value", f"--deployed: {error}") from None
    unstated = {*dataset.applications} - {*flags}
    configured = {name: [version] for name, version in policy.versions.items() if name in unstated}
    with faults_of(policy.file):
        for name, versions in configured.items():
            _require_a_file(dataset, name, versions)
    return {**configured, **flags}


def _require_a_file(dataset: Dataset, name: str, versions: Sequence[str]) -> None:
    """Raises `ValueError` if a version has no snapshot or interface. Another version's would prove nothing."""
    snapshots = {each.version for each in dataset.reading.snapshots if each.name == name}
    published = {each.version or "" for each in dataset.reading.interfaces if each.name == name}
    noun, own = ("interface", published) if published and not snapshots else ("snapshot", snapshots)
    for version in versions:
        if bare_version(version) not in map(bare_version, own):
            known = ", ".join(sorted(filter(None, own), key=version_key)[-10:]) or "none"
            raise ValueError(f"no {noun} describes {name} {version}; its {noun}s: {known}")


def stated_snapshots(dataset: Dataset, stated: Mapping[str, Sequence[str]]) -> Running:
    """The snapshots of the `stated` versions, for the applications that have any snapshot."""
    found = {}
    for name in stated.keys() & dataset.newest.keys():
        own = {each.version: each for each in dataset.reading.snapshots if each.name == name}
        loosely = {bare_version(version): each for version, each in own.items()}
        chosen = (own.get(version) or loosely[bare_version(version)] for version in stated[name])
        found[name] = _highest_first({each.version: each for each in chosen})
    return found


def last_starts(dataset: Dataset) -> dict[str, LastStarts]:
    """When each version last started an execution, by application."""
    last: defaultdict[str, dict[str, datetime]] = defaultdict(dict)
    for name, version, started_at in dataset.engine.tuples("gate/last_starts_by_version"):
        last[name][version] = started_at
    return dict(last)


def later_versions(dataset: Dataset) -> dict[str, list[str]]:
    """The versions that each application was rolled back to: lower ones that ran after its highest last did."""
    last = last_starts(dataset)
    return {name: rolled_back_to(newest.version, last.get(name, {})) for name, newest in dataset.newest.items()}


def running_versions(dataset: Dataset, stated: Running, later: Mapping[str, Sequence[str]]) -> Running:
    found = {name: {newest.version: newest} for name, newest in dataset.newest.items()}
    for each in dataset.reading.snapshots:
        if each.version in later.get(each.name, ()):
            found[each.name][each.version] = each
    return {name: stated.get(name) or _highest_first(own) for name, own in found.items()}


def _highest_first(by_version: Mapping[str, Snapshot]) -> list[Snapshot]:
    return [by_version[version] for version in sorted(by_version, key=version_key, reverse=True)]


class Lineup(NamedTuple):
    """One version of each consumer and each producer, with their contracts before and after the candidates."""

    consumers: Mapping[str, Snapshot]
    producers: Mapping[str, Snapshot]
    before: ContractCheck
    after: ContractCheck
    changes: ProblemChanges


class Deployment:
    """`running` holds the snapshots that run now, and `planned` those that would run with the candidates.

    `later` holds, by application, the versions that the records show it was rolled back to.
    """

    def __init__(self, dataset: Dataset, candidates: Sequence[Snapshot], stated: Running) -> None:
        self.candidates, self._reports_on, dataset = candidates, dataset.reports_on, dataset.whole
        self._replacing = {each.name: each for each in candidates}
        self.later = {name: own for name, own in later_versions(dataset).items() if name not in stated}
        self.running = running_versions(dataset, stated, self.later)
        self.planned = self.running | {each.name: [each] for each in candidates}
        # The applications that run a version below their highest, and that no candidate replaces.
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
        """Whether `edge` is reported. A candidate's contracts always are, even under `--application` or `--team`."""
        return self._reports_on(edge.from_, edge.to) or edge.from_ in self._replacing or edge.to in self._replacing

    def _lineup(self, consumer_turn: int, producer_turn: int) -> Lineup:
        consumers, new_consumers = self._at(consumer_turn)
        producers, new_producers = self._at(producer_turn)
        before = self._check(consumers, producers, is_first=not producer_turn)
        after = self._check(new_consumers, new_producers, is_first=not producer_turn) if self.candidates else before
        return Lineup(new_consumers, new_producers, before, after, problem_changes(before, after, new_consumers))

    def _at(self, turn: int) -> tuple[dict[str, Snapshot], dict[str, Snapshot]]:
        """Each application's running version number `turn`, if it has that many: without and with the candidates."""
        running = {name: own[turn] for name, own in self.running.items() if turn < len(own)}
        return running, running | {name: each for name, each in self._replacing.items() if name in running or not turn}

    def _check(self, consumers: dict[str, Snapshot], producers: dict[str, Snapshot], is_first: bool) -> ContractCheck:
        """Pairs the imports with `producers`. An import of a producer with no snapshot is listed only if `is_first`."""
        pairings = [
            self._checker.pairing(consumer, each, producers.get(each.target.application))
            for consumer in consumers.values()
            for each in (consumer.contracts.imports if consumer.contracts else ())
            if each.target and (is_first or each.target.application in producers)
        ]
        return ContractCheck(pairings, [name for name, each in consumers.items() if not each.contracts])
