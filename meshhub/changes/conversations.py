"""Evidence from executions that come in conversations or requests, where those of one group may share their luck."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from meshhub.changes.series import Series

_FEW_GROUPS = 3  # a side with no more groups than this is measured from the mean of both sides, and not its own
_WEIGH_FROM = 1.6  # with a lower factor within the stretches, weights would lose more evidence than they gain


class _Pairs(NamedTuple):
    """Running sums over the ordered pairs within a group: their number, their values, and the products of those."""

    counts: Sequence[float]
    totals: Sequence[float]
    products: Sequence[float]

    def about(self, level: float, low: int, high: int) -> float:
        """For each pair, how far one is from `level` times how far the other is, summed. It is near 0 by chance."""
        count, total, product = (each[high] - each[low] for each in self)
        return product - level * total + level**2 * count


class Conversations:
    """The groups of one series, from the rows of `sql/changes/pairs.sql`. A group is a conversation or a request.

    A long conversation that shares its luck says little more than a short one. So the series is also kept with weights,
    which find a change sooner where groups are alike. Each execution is weighted by one over the root of its group's
    size.

    Failures are weighted in another way. `first_failures` counts each group only up to its first failure, on average
    over all orders of its executions, so a conversation in which 4 of 9 failed counts as 1 of 2. Those failures are
    independent, however alike the executions of a group are.
    """

    def __init__(self, series: Series, rows: Iterable[Sequence[int]], *, is_of_failures: bool) -> None:
        columns = [[0.0] * series.end for _ in range(9)]
        for first_ms, *sums in rows:
            slot = series.position(first_ms + 1) - 1
            for number, value in enumerate(sums if series.size(slot, slot + 1) else ()):
                columns[number][slot] = value
        running = [list(accumulate(each, initial=0.0)) for each in columns[:6]]
        self._plain = series, _Pairs(*running[:3])
        weighted = series.plus(*columns[6:])
        self._weighted = self._plain if is_of_failures else (weighted, _Pairs(*running[3:]))
        self.first_failures = weighted if is_of_failures else None

    def weighted_if_alike(self, cuts: Sequence[int]) -> Series | None:
        """The series with weights, if groups are so alike that one unlucky conversation would draw a cut to itself."""
        return (self.first_failures or self._weighted[0]) if self.factor_within(cuts) >= _WEIGH_FROM else None

    def factor_within(self, cuts: Sequence[int]) -> float:
        """The factor that the groups give, measured between the cuts so that no change adds to it."""
        series, pairs = self._plain
        alone = sum(series.size(*each) * series.variance(*each) for each in pairwise(cuts))
        return max(1, 1 + sum(pairs.about(series.mean(*each), *each) for each in pairwise(cuts)) / (alone or 1))

    def evidence(self, low: int, start: int, stop: int, high: int, factor_within: float) -> float:
        """What `Series.evidence` gives, divided by the factor that the groups give to the two sides' difference."""
        series, pairs = self._weighted if factor_within >= _WEIGH_FROM else self._plain
        level, alone, together = series.mean(low, high), 0.0, 0.0
        for side in ([(start, stop)], [(low, start), (stop, high)]):
            total, size = series.sums(side)
            groups = size / (1 + sum(pairs.counts[b] - pairs.counts[a] for a, b in side) / size)
            # About its own mean, a side that is one conversation would show no likeness at all.
            centre = total / size + (level - total / size) * min(1, _FEW_GROUPS / groups)
            alone += sum(series.squares_about(centre, *each) for each in side) / size**2
            together += sum(pairs.about(centre, *each) for each in side) / size**2
        return series.evidence(low, start, stop, high) / max(1, 1 + together / (alone or 1))
