"""The time axis of a waterfall, in percent of its width. Times are drawn as recorded, even from a skewed clock."""

import math
from collections.abc import Iterable

_UNITS = (("h", 3_600_000_000), ("min", 60_000_000), ("s", 1_000_000), ("ms", 1000), ("µs", 1))
_MOST_TICKS = 5
_LAST_TICK_PERCENT = 88  # past which its words would not fit


class Axis:
    """Spans the earliest to the latest of `moments`, in microseconds. Percentages are rounded to `digits` decimals."""

    def __init__(self, moments: Iterable[int | None], digits: int) -> None:
        known = [each for each in moments if each is not None]
        self.start = min(known, default=0)
        self.length = max(known, default=0) - self.start or 1
        self._digits = digits

    def place(self, start: int, end: int | None) -> tuple[float, float]:
        """A bar's left edge and width, in percent. An unfinished bar runs to the end, and none has a width of 0."""
        first, last = sorted((start, self.start + self.length if end is None else end))
        width = max((last - first) / self.length * 100, 10**-self._digits)
        left = min((first - self.start) / self.length * 100, 100 - width)
        return round(left, self._digits), round(width, self._digits)

    def ticks(self) -> list[tuple[float, str]]:
        """The position and label of each round time. The end has no tick, which would compete with the duration."""
        unit, size = next((each for each in _UNITS if self.length >= 2 * each[1]), _UNITS[-1])
        least = self.length / size / _MOST_TICKS
        power = 10.0 ** math.floor(math.log10(least))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
        places = ((number * step * size / self.length * 100, number * step) for number in range(_MOST_TICKS))
        return [(round(x, 2), f"{time:g} {unit}" if time else "0") for x, time in places if x <= _LAST_TICK_PERCENT]
