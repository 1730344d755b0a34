"""One signal of one application over time, and how strongly a stretch of it differs from what surrounds it."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from operator import add, mul

# A smaller difference is not worth a reader's time, however certain. Comparisons of versions use these margins too.
MARGIN = 0.15  # of the duration or the spend before
SHARE_MARGIN, LEAST_SHARE_MARGIN = 0.5, 0.01  # of the share before, and in points
LEAST_GROWTH = 1 + MARGIN
SCORE_UNIT = 1000  # as in sql/marts/signals.sql
_LEAST_SCORE_VARIANCE = 50**2  # so that among equal values a tiny difference is no certainty

Side = Sequence[tuple[int, int]]  # stretches, each from one position to another


class Series:
    """Running sums of one signal. Positions are the gaps between slots, from 0 to `end`.

    With `squares` the signal is a score, and without them it is a share.
    """

    def __init__(
        self,
        starts_ms: Sequence[int],
        sizes: Sequence[float],
        totals: Sequence[float],
        squares: Sequence[float] | None = None,
    ) -> None:
        self.starts_ms, self.end = starts_ms, len(starts_ms)
        self._columns = (sizes, totals) if squares is None else (sizes, totals, squares)
        self.sizes = list(accumulate(sizes, initial=0))
        self.totals = list(accumulate(totals, initial=0))
        self._squares = None if squares is None else list(accumulate(squares, initial=0))

    @property
    def is_share(self) -> bool:
        return self._squares is None

    def without(self, is_left_out: Sequence[bool]) -> "Series":
        """A copy in which the slots that are marked are empty."""
        kept = ([0 if out else each for each, out in zip(column, is_left_out, strict=True)] for column in self._columns)
        return Series(self.starts_ms, *kept)

    def plus(self, *columns: Sequence[float]) -> "Series":
        """A copy with these numbers added to each slot's size, total and sum of squares."""
        return Series(self.starts_ms, *(list(map(add, *each)) for each in zip(self._columns, columns, strict=False)))

    def position(self, moment_ms: int) -> int:
        return bisect_left(self.starts_ms, moment_ms)

    def size(self, low: int, high: int) -> float:
        return self.sizes[high] - self.sizes[low]

    def sums(self, side: Side) -> tuple[float, float]:
        """The total of the signal over these stretches, and their number of executions."""
        return sum(self.totals[b] - self.totals[a] for a, b in side), sum(self.size(a, b) for a, b in side)

    def crowding(self, side: Side) -> float:
        """How many executions an execution shares its slot with on average, itself included."""
        sizes = [size for a, b in side for size in self._columns[0][a:b]]
        return sum(map(mul, sizes, sizes)) / (sum(sizes) or 1)

    def mean(self, low: int, high: int) -> float:
        return (self.totals[high] - self.totals[low]) / (self.size(low, high) or 1)

    def even_positions(self, low: int, high: int, parts: int) -> list[int]:
        """Positions from `low` to `high` that part the executions there into about equal numbers."""
        first, size = self.sizes[low], self.size(low, high)
        inner = (bisect_left(self.sizes, first + size * part / parts, low, high) for part in range(1, parts))
        return [low, *sorted({each for each in inner if first < self.sizes[each] < first + size}), high]

    def variance(self, low: int, high: int) -> float:
        mean = self.mean(low, high)
        if self._squares is None:
            return mean * (1 - mean)
        return (
            (self._squares[high] - self._squares[low]) / (self.size(low, high) or 1) - mean**2 + _LEAST_SCORE_VARIANCE
        )

    def squares_about(self, level: float, low: int, high: int) -> float:
        """The sum of the squared distances of the executions from a level."""
        return self.size(low, high) * (self.variance(low, high) + (self.mean(low, high) - level) ** 2)

    def evidence(self, low: int, start: int, stop: int, high: int) -> float:
        """The log of how much likelier `low` to `high` is if `start` to `stop` has a level of its own."""
        size, inside = self.size(low, high), self.size(start, stop)
        if not 0 < inside < size:
            return 0
        total, inside_total = self.totals[high] - self.totals[low], self.totals[stop] - self.totals[start]
        if self._squares is None:
            return share_evidence(inside_total, inside, total - inside_total, size - inside)
        explained = (inside_total - total * inside / size) ** 2 / (inside * (size - inside))
        return -max(size - 3, 0) / 2 * math.log(1 - explained / self.variance(low, high))

    def differs(self, one: float, other: float) -> bool:
        """Whether two means are far enough apart to matter."""
        if self._squares is not None:
            return abs(one - other) >= SCORE_UNIT * math.log(LEAST_GROWTH)
        return shares_differ(one, other)


def shares_differ(one: float, other: float) -> bool:
    """Whether the larger share is at least 1.5 times the smaller, and at least one percentage point above it.

    Near 100%, it is enough that the remainders differ by that factor.
    """
    less, more = sorted((one, other))
    is_far = more >= (1 + SHARE_MARGIN) * less or 1 - less >= (1 + SHARE_MARGIN) * (1 - more)
    return is_far and more - less >= LEAST_SHARE_MARGIN


def share_evidence(hits: float, size: float, other_hits: float, other_size: float) -> float:
    """The log of how much likelier two groups are with a share each than with one share."""
    return _fit(hits, size) + _fit(other_hits, other_size) - _fit(hits + other_hits, size + other_size)


def _fit(hits: float, size: float) -> float:
    """The log likelihood of `hits` in `size` at their own rate."""
    if hits <= 0 or hits >= size:
        return 0
    return hits * math.log(hits / size) + (size - hits) * math.log(1 - hits / size)
