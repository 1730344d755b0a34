"""The sums of a group, how much its size is worth, and whether one group is worse than another.

Groups are compared workflow by workflow, so a shift of traffic between workflows is not worse.
"""

import math
from collections.abc import Iterable, Sequence
from statistics import NormalDist
from typing import NamedTuple

from meshhub.changes.explaining.groups import Comparison, Row, Workflow
from meshhub.changes.series import LEAST_SHARE_MARGIN, MARGIN, SHARE_MARGIN
from meshhub.model.explanations import DURATION, FAILURE_RATE, SPEND, Level, Verdict

LARGE_GROUP = 50_000
_MOST_OF_A_LARGE_GROUP = 16_000
# A comparison is hardly surer for a sample that is many times the size of its other side.
_TIMES_THE_OTHER_SIDE, _ENOUGH_BESIDE_A_SMALL_GROUP = 4, 4000
_NEARLY_NEVER = 1e-300
_SCORE_MARGIN = 0.05  # of the score before
_RULED_OUT_Z = 1.645  # 95%, one-sided
_FEWEST_FOR_A_MEAN = 10
_FEWEST_FAILURES = 3
_LEAST_COMPARABLE = 0.5  # of a group, to call all of it no worse
_UNITS = {FAILURE_RATE: 1, DURATION: 1, SPEND: 1e9}  # of the SQL's whole numbers, in one of the figure's own
_SCORE_UNITS = 1e6


class Stratum(NamedTuple):
    """`squares` sums the squared distances from the mean."""

    size: int = 0
    total: float = 0
    squares: float = 0

    @property
    def mean(self) -> float:
        return self.total / self.size if self.size else 0.0

    @property
    def level(self) -> Level:
        return Level(self.mean, self.size)


def joined(strata: Iterable[Stratum]) -> Stratum:
    strata = list(strata)
    whole = Stratum(sum(each.size for each in strata), sum(each.total for each in strata))
    return whole._replace(squares=sum(each.squares + each.size * (each.mean - whole.mean) ** 2 for each in strata))


def units_of(figure: str) -> float:
    return _UNITS.get(figure, _SCORE_UNITS)


class Sums:
    """One group, from its rows of `sql/explaining/sums.sql` or `clusters.sql`.

    If the group was thinned, these are of the sample, or with `is_scaled` estimates of the whole.
    """

    def __init__(self, rows: Sequence[Row], figure: str, *, is_scaled: bool = False) -> None:
        units = units_of(figure)
        self.strata: dict[Workflow, Stratum] = {}
        for row in rows:
            size, total = (row["whole_size"], row["whole_total"]) if is_scaled else (row["size"], row["total"])
            squares = total * (1 - total / size) if figure == FAILURE_RATE else row["squares"] * size / row["size"]
            self.strata[row["application"], row["workflow"]] = Stratum(size, total / units, squares / units**2)
        self.whole = joined(self.strata.values())
        self.squares = sum(each.squares for each in self.strata.values())
        self.has_unpriced = any(row["unpriced"] for row in rows)
        self.likeness = _likeness(rows)

    @property
    def level(self) -> Level:
        return self.whole.level


def _likeness(rows: Sequence[Row]) -> list[tuple[float, float]]:
    """For conversations and for requests: how alike the members of one are, from 0 to 1, and how many others the
    average member shares one with. One cluster that holds everything says nothing, and so counts as unalike."""
    size, squares, found = sum(row["size"] for row in rows), sum(row["squares"] for row in rows), []
    for spread, squared_sizes in rows[0].get("clusters", ()) if rows else ():
        others, concentration = squared_sizes / size - 1, squared_sizes / size**2
        excess = 0.0
        if others > 0 and concentration < 1 and squares > 0:
            excess = max(spread / squares * (1 - 1 / size) / (1 - concentration) - 1, 0)
            # From few clusters the excess is itself uncertain, which widens it as Student's t does.
            excess *= (1 + 1.6 / max(1 / concentration - 1, 2)) ** 2
        found.append((min(excess / others, 1) if excess else 0.0, others))
    return found


def design_effects(*groups: Sums) -> list[float]:
    """For each group, how many of its members are worth one that is independent.

    A group that hardly varies, such as one with no failure, cannot show how alike its members are. So each is also
    held to what the group that varies most shows.
    """
    lent = max(groups, key=lambda each: each.squares).likeness
    return [
        max(
            (1 + max(alike, other) * others for (alike, others), (other, _) in zip(each.likeness, lent, strict=False)),
            default=1,
        )
        for each in groups
    ]


class Pairing:
    """Two groups, workflow by workflow. If they have no workflow in common, each is taken as a single one.

    `baseline` is what each workflow of `after` had before. One that is new is held to the mean of all before.
    """

    def __init__(self, comparison: Comparison, before: Sums, after: Sums) -> None:
        self.comparison, self.before, self.after = comparison, before, after
        self.shared = [each for each in after.strata if each in before.strata]
        # A failure is as bad in any workflow, but a new workflow may rightly take longer or cost more than the others.
        is_all_comparable = comparison.figure == FAILURE_RATE or not self.shared
        self.comparable = list(after.strata) if is_all_comparable else self.shared

    @classmethod
    def of(
        cls, comparison: Comparison, before: Sequence[Row], after: Sequence[Row], *, is_scaled: bool = False
    ) -> "Pairing":
        return cls(comparison, *(Sums(each, comparison.figure, is_scaled=is_scaled) for each in (before, after)))

    def thinned(self, most_failed: float, most_others: float, *, only_above: float = 0) -> Comparison:
        """Its comparison, with at most that many members in each group that is larger than `only_above`."""
        groups = []
        for group, sums in ((self.comparison.before, self.before), (self.comparison.after, self.after)):
            size, failed = sums.whole.size, sums.whole.total
            if size <= only_above:
                groups.append(group.thinned(1, 1))
            elif self.comparison.figure == FAILURE_RATE:
                groups.append(group.thinned(most_failed / (failed or 1), most_others / (size - failed or 1)))
            else:
                groups.append(group.thinned(most_others / size, most_others / size))
        return self.comparison._replace(before=groups[0], after=groups[1])

    def bounded(self) -> Comparison:
        """Its comparison, thinned if it is so large that a look at every member would hold `show` up."""
        # A cause is compared with nothing earlier. That empty group must not make the sample of the other small.
        smaller = min(self.before.whole.size, self.after.whole.size) or LARGE_GROUP
        most = min(max(_TIMES_THE_OTHER_SIDE * smaller, _ENOUGH_BESIDE_A_SMALL_GROUP), _MOST_OF_A_LARGE_GROUP)
        return self.thinned(_MOST_OF_A_LARGE_GROUP, most, only_above=LARGE_GROUP)

    def baseline(self, workflow: Workflow) -> Stratum:
        return self.before.strata.get(workflow, self.before.whole)

    def share(self, workflow: Workflow) -> float:
        return self.after.strata.get(workflow, Stratum()).size / self.after.whole.size

    @property
    def is_empty(self) -> bool:
        return not (self.before.whole.size and self.after.whole.size)

    @property
    def change_within(self) -> float:
        """The part of the change that the mix of workflows does not account for."""
        return sum(self.share(it) * (self.after.strata[it].mean - self.baseline(it).mean) for it in self.comparable)

    def verdict(self) -> Verdict:
        if self.is_empty or self.before.has_unpriced or self.after.has_unpriced or not self.comparison.is_known:
            return "too-few"
        z = NormalDist().inv_cdf(1 - self.comparison.chance)
        return self._verdict_on_failures(z) if self.comparison.figure == FAILURE_RATE else self._verdict_on_mean(z)

    def _verdict_on_failures(self, z: float) -> Verdict:
        new = self.after.whole.mean
        old = min(max(new - self.change_within, 0), 1)
        before_effect, after_effect = design_effects(self.before, self.after)
        unseen = sum(self.share(each) for each in self.after.strata if each not in self.before.strata)
        weights = sum(self.share(each) ** 2 / self.baseline(each).size for each in self.shared)
        old_size = 1 / (weights + unseen**2 / self.before.whole.size) / before_effect
        new_size = self.after.whole.size / after_effect
        margin = max(SHARE_MARGIN * old, LEAST_SHARE_MARGIN)
        if new - old > margin and self.after.whole.total >= _FEWEST_FAILURES:
            return "worse" if _z_of_rise(old, old_size, new, new_size) > z else "too-few"
        highest = interval_of_difference(old, old_size, new, new_size, _RULED_OUT_Z)[1]
        return "no-worse" if highest <= margin else "too-few"

    def _verdict_on_mean(self, z: float) -> Verdict:
        comparison, covered = self.comparison, sum(map(self.share, self.comparable))
        effects = design_effects(self.before, self.after)
        sizes = [
            joined(side.strata[each] for each in self.shared or side.strata).size / effect
            for side, effect in zip((self.before, self.after), effects, strict=True)
        ]
        if min(sizes) < _FEWEST_FOR_A_MEAN:
            return "too-few"
        old = sum(self.share(each) * self.baseline(each).mean for each in self.comparable) / covered
        worsening = self.change_within / covered * (1 if comparison.is_lower_better else -1)
        error = self._standard_error(*effects) / covered * (1 + (z**2 + 1) / (4 * (min(sizes) - 1)))
        margin = abs(old) * (MARGIN if comparison.figure in (DURATION, SPEND) else _SCORE_MARGIN)
        if worsening > max(margin, z * error):
            return "worse"
        return "no-worse" if worsening + _RULED_OUT_Z * error <= margin and covered >= _LEAST_COMPARABLE else "too-few"

    def _standard_error(self, before_effect: float, after_effect: float) -> float:
        """A small side is held to the spread of both, since it may have missed the long tail."""
        pairs = [(self.share(each), self.before.strata[each], self.after.strata[each]) for each in self.shared]
        variance = 0.0
        for share, old, new in pairs or [(1.0, self.before.whole, self.after.whole)]:
            freedom = old.size + new.size - 2
            pooled = (old.squares + new.squares) / freedom if freedom else (new.mean - old.mean) ** 2 / 2
            for side, effect in ((old, before_effect), (new, after_effect)):
                variance += share**2 * effect * max(pooled, side.squares / max(side.size - 1, 1)) / side.size
        return math.sqrt(variance)


def log_likelihood(failed: float, size: float, rate: float) -> float:
    """Of that many failures among `size`, if each fails at this rate."""
    of_failures = failed * math.log(rate if rate > 0 else _NEARLY_NEVER) if failed > 0 else 0.0
    return of_failures + ((size - failed) * math.log(1 - rate if rate < 1 else _NEARLY_NEVER) if size > failed else 0.0)


def _z_of_rise(old: float, old_size: float, new: float, new_size: float) -> float:
    """The root of a likelihood ratio test, which stays sound for a few failures if half of one is given away."""
    both = (old * old_size + new * new_size) / (old_size + new_size)
    sides = [(min(old + 0.5 / old_size, both), old_size), (max(new - 0.5 / new_size, both), new_size)]
    gain = sum(log_likelihood(it * size, size, it) - log_likelihood(it * size, size, both) for it, size in sides)
    return math.sqrt(2 * max(gain, 0))


def interval_of_difference(old: float, old_size: float, new: float, new_size: float, z: float) -> tuple[float, float]:
    """Newcombe's interval for a difference of shares, which stays sound for small samples and at 0% or 100%."""
    (old_below, old_above), (new_below, new_above) = (
        _wilson_margins(old, old_size, z),
        _wilson_margins(new, new_size, z),
    )
    return new - old - math.hypot(new_below, old_above), new - old + math.hypot(new_above, old_below)


def _wilson_margins(share: float, size: float, z: float) -> tuple[float, float]:
    share, weight = min(share, 1), z**2 / size
    centre = (share + weight / 2) / (1 + weight)
    half = math.sqrt(weight * (share * (1 - share) + weight / 4)) / (1 + weight)
    return share - (centre - half), centre + half - share
