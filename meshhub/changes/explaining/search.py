"""Searches a sample for the slices of requests that changed while the rest did not.

A set of requests is an integer with one bit for each, so intersecting is `&` and a size is a count of bits. *Evidence*
is the log of a likelihood ratio: that the slice and the rest changed differently, against that they changed alike. Each
is compared with its own past, so a slice that was always bad is not blamed.
"""

import functools
import math
import operator
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from meshhub.changes.explaining.verdicts import log_likelihood
from meshhub.common.dimensions import DIMENSIONS

MOST_SLICES = 3
_MOST_CONDITIONS = 3
_NEARLY_AS_GOOD = 0.9  # A simpler slice is preferred if it has this share of the best evidence.
_BEYOND_CHANCE = math.log(100)  # The evidence needed beyond the log of the number of possible slices.
_LEAST_FURTHER_EVIDENCE = 0.2  # A further slice needs this share of the first one's evidence.
_BEAM, _PARTNERS = 8, 60  # How many slices are refined, and how many values each is tried with.
_FEWEST_IN_SAMPLE = 3
_NOISE_Z_SQUARED = 4
_OF_ONE_PERSON = re.compile(r"user|session|conversation")
# A sender's own device and user agent are named with the same words, and come in with the request.
_MET_ON_THE_WAY = re.compile(r"^(?!device\.|.*user[_-]?agent).*(?:model|prompt|config|agent|workflow)")


class Trait(NamedTuple):
    """One value of a dimension, of the member itself or of its executions in `application`.

    With an empty key it is only that the member reaches that application.
    """

    application: str | None
    key: str
    value: str

    @property
    def name(self) -> str:
        return self.key if self.application is None else f"{self.application}:{self.key}"

    @property
    def of_root(self) -> "Trait":
        """The same value of the same dimension, as the member's own."""
        return Trait(None, self.key, self.value)


class Sample(NamedTuple):
    """The sampled members of one side, as sets of bits. `traits` has the members with each trait.

    Each member's figure is a whole number that is stored bit by bit: `bits[n]` are the members in whose figure bit n is
    set.
    """

    everyone: int
    bits: Mapping[int, int]
    traits: Mapping[Trait, int]

    def total(self, members: int) -> int:
        """The sum of these members' levels."""
        total = 0
        for bit, each in self.bits.items():  # This runs so often that a generator would take twice as long.
            total += (members & each).bit_count() << bit
        return total

    def squares(self) -> float:
        """The sum of the levels' squared distances from their mean."""
        raw = sum(self.total(each) << bit for bit, each in self.bits.items())
        return raw - self.total(self.everyone) ** 2 / (self.everyone.bit_count() or 1)


class Found(NamedTuple):
    """A slice that was found. `needed` is the evidence that chance would hardly give any slice with as many traits."""

    traits: tuple[Trait, ...]
    evidence: float
    needed: float


class _Members(NamedTuple):
    before: int
    after: int

    def within(self, other: "_Members") -> "_Members":
        return _Members(self.before & other.before, self.after & other.after)

    def without(self, other: "_Members") -> "_Members":
        return _Members(self.before & ~other.before, self.after & ~other.after)

    def share_in(self, other: "_Members") -> float:
        return (self.after & other.after).bit_count() / self.after.bit_count()


class _Tally(NamedTuple):
    old_size: int
    old_total: int
    size: int
    total: int


class _Slice(NamedTuple):
    evidence: float
    traits: tuple[Trait, ...]
    members: _Members


class Search:
    """The search for one comparison. `direction` is 1 for a rise and -1 for a fall.

    `routes` are the traits that only say where a request went. `old_effect` is the design effect of the period before:
    how many times noisier it was than independent requests would be. `choices` is the number of traits before those
    without failures were dropped, and sets how much evidence is needed.
    """

    def __init__(
        self,
        before: Sample,
        after: Sample,
        is_binary: bool,
        direction: int,
        routes: Collection[Trait],
        old_effect: float,
        choices: int,
    ) -> None:
        self._old_effect = old_effect
        self._before, self._after, self._is_binary, self._direction = before, after, is_binary, direction
        size = before.everyone.bit_count() + after.everyone.bit_count()
        self._variance = max((before.squares() + after.squares()) / max(size, 1), 1)
        members = {trait: _Members(before.traits.get(trait, 0), own) for trait, own in after.traits.items()}
        self._members = members
        self._routes = {trait: members[trait] for trait in routes}
        # Of traits that have the same members, the most general one stands for all.
        values = Counter((trait.application, trait.key) for trait in members)
        self._traits: dict[_Members, Trait] = {}
        for trait in sorted(members.keys() - set(routes), key=lambda each: _preference(each, values)):
            self._traits.setdefault(members[trait], trait)
        self._choices = math.log(choices + 1)

    def slices(self) -> list[Found]:
        """Returns the slices that have the change.

        A change within one application or step affects every request that gets there, so any version or model on that
        route would look guilty. The search therefore looks within the likeliest route, unless the best slice also has
        the change off that route.
        """
        scope = _Members(self._before.everyone, self._after.everyone)
        found = self._slices_in(scope)
        routes = self._scored(scope, ((each, (trait,)) for trait, each in self._routes.items()))
        if routes and routes[0].evidence > self._needed(1):
            route = routes[0]
            elsewhere = self._scored(scope.without(route.members), ((it.members, it.traits) for it in found[:1]))
            if not elsewhere or elsewhere[0].evidence < _BEYOND_CHANCE:
                # If nobody within the route stands out, a slice may still say who takes it.
                takers = [
                    it for it in found[:1] if it.evidence >= _NEARLY_AS_GOOD * route.evidence and _is_of_sender(it)
                ]
                found = self._slices_in(route.members) or takers
        return [Found(each.traits, each.evidence, self._needed(len(each.traits))) for each in found]

    def _slices_in(self, scope: _Members) -> list[_Slice]:
        """Finds one slice after another, each among the members that the earlier ones leave."""
        found: list[_Slice] = []
        left = scope
        while len(found) < MOST_SLICES and (best := self._best_in(left)):
            if found and best.evidence < _LEAST_FURTHER_EVIDENCE * found[0].evidence:
                break
            members = functools.reduce(_Members.within, (self._members[each] for each in best.traits), scope)
            # If what a slice leaves of a wider one has the change too, then the wider one is the answer.
            narrower = [each for each in found if each.members.share_in(members) > 0.5]
            evidence = max(each.evidence for each in (best, *narrower))
            found = [*(each for each in found if each not in narrower), _Slice(evidence, best.traits, members)]
            left = left.without(members)
        return found

    def _needed(self, conditions: int) -> float:
        return conditions * self._choices + _BEYOND_CHANCE

    def _best_in(self, scope: _Members) -> _Slice | None:
        """The simplest slice that has nearly as much evidence as any."""
        singles = self._scored(scope, ((each, (trait,)) for each, trait in self._traits.items()))
        levels = [singles]
        while len(levels) < _MOST_CONDITIONS and levels[-1]:
            levels.append(self._scored(scope, self._refinements(levels[-1][:_BEAM], singles[:_PARTNERS])))
        sound = [each[0] for each in levels if each and each[0].evidence > self._needed(len(each[0].traits))]
        most = max((each.evidence for each in sound), default=0)
        return next((each for each in sound if each.evidence >= _NEARLY_AS_GOOD * most), None)

    def _refinements(
        self, parents: Sequence[_Slice], partners: Sequence[_Slice]
    ) -> Iterator[tuple[_Members, tuple[Trait, ...]]]:
        """Yields slices with one more trait. That trait must split its parent by more than chance would."""
        for parent in (each for each in parents if each.evidence > _BEYOND_CHANCE):
            names = {each.name for each in parent.traits}
            others = ((each.members, each.traits) for each in partners if each.traits[0].name not in names)
            for each in self._scored(parent.members, others):
                if each.evidence / self._old_effect > self._needed(1) - _BEYOND_CHANCE / 2:
                    yield each.members, parent.traits + each.traits

    def _scored(self, scope: _Members, candidates: Iterator[tuple[_Members, tuple[Trait, ...]]]) -> list[_Slice]:
        """The candidates for which there is any evidence within `scope`, the best first."""
        whole, found = self._tally(scope), []
        for members, traits in candidates:
            inside = members.within(scope)
            if _FEWEST_IN_SAMPLE <= inside.after.bit_count() <= whole.size - _FEWEST_IN_SAMPLE:
                own = self._tally(inside)
                rest = _Tally(*map(operator.sub, whole, own))
                evidence = (
                    self._evidence_of_failures(own, rest) if self._is_binary else self._evidence_of_levels(own, rest)
                )
                if evidence > 0:
                    found.append(_Slice(evidence, traits, inside))
        return sorted(found, key=lambda each: -each.evidence)

    def _tally(self, members: _Members) -> _Tally:
        before, after = members
        return _Tally(before.bit_count(), self._before.total(before), after.bit_count(), self._after.total(after))

    def _evidence_of_levels(self, own: _Tally, rest: _Tally) -> float:
        gap, variance = own.total / own.size - rest.total / rest.size, 1 / own.size + 1 / rest.size
        if own.old_size and rest.old_size:
            old_gap, old_variance = (
                own.old_total / own.old_size - rest.old_total / rest.old_size,
                1 / own.old_size + 1 / rest.old_size,
            )
            trust = _trust(old_gap, old_variance * self._variance * self._old_effect)
            gap, variance = gap - trust * old_gap, variance + trust * old_variance
        return max(self._direction * gap, 0) ** 2 / (2 * variance * self._variance)

    def _evidence_of_failures(self, own: _Tally, rest: _Tally) -> float:
        """Odds ratios are the same in the sample as in the whole, though failures were drawn more often."""
        if self._direction < 0:
            own, rest = (_Tally(each.size, each.total, each.old_size, each.old_total) for each in (own, rest))
        if not (own.size and rest.size):
            return 0
        odds_ratio = 1.0
        if own.old_size and rest.old_size and own.old_total + rest.old_total:
            # Each part is given one more failure, and as many more members as one failure takes on average.
            padding = (own.old_size + rest.old_size) / (own.old_total + rest.old_total)
            counts = [(each.old_total + 1, each.old_size - each.old_total + padding) for each in (own, rest)]
            gap = math.log(counts[0][0] / counts[0][1] / (counts[1][0] / counts[1][1]))
            odds_ratio = math.exp(
                gap * _trust(gap, self._old_effect * sum(1 / count for each in counts for count in each))
            )
        expected = _expected_failures(own.size, rest.size, own.total + rest.total, odds_ratio)
        if own.total <= expected:
            return 0
        return sum(
            log_likelihood(each.total, each.size, each.total / each.size)
            - log_likelihood(each.total, each.size, failures / each.size)
            for each, failures in ((own, expected), (rest, own.total + rest.total - expected))
        )


def _is_of_sender(found: _Slice) -> bool:
    """Whether a slice describes requests as they came in, and not by a model, prompt or agent that they met."""
    keys = [each.key for each in found.traits if each.key != "workflow"]
    return all(each.application is None for each in found.traits) and not any(map(_MET_ON_THE_WAY.search, keys))


def _trust(gap: float, variance: float) -> float:
    """How much of an earlier gap to believe: none if it is within noise, and nearly all if it is far beyond."""
    return max(1 - _NOISE_Z_SQUARED * variance / gap**2, 0) if gap else 0


def _expected_failures(size: int, rest_size: int, failures: int, odds_ratio: float) -> float:
    """How many of the failures fall in the slice, if its odds of failing are that many times those of the rest."""
    linear = rest_size - failures + odds_ratio * (size + failures)
    product = odds_ratio * size * failures
    divisor = linear + math.sqrt(max(linear**2 + 4 * (1 - odds_ratio) * product, 0))
    return 2 * product / divisor if divisor else 0


def _preference(trait: Trait, values: Mapping[tuple[str | None, str], int]) -> tuple[object, ...]:
    is_about_one_person = bool(_OF_ONE_PERSON.search(trait.key))
    place = DIMENSIONS.index(trait.key) if trait.key in DIMENSIONS else len(DIMENSIONS)
    return (
        is_about_one_person,
        trait.application or "",
        values[trait.application, trait.key],
        place,
        trait.key,
        trait.value,
    )
