"""Time as a share of a width. Times are drawn as they were recorded: a skewed clock is never corrected."""

import math
from collections.abc import Iterable

_UNITS = (("h", 3_600_000_000), ("min", 60_000_000), ("s", 1_000_000), ("ms", 1000), ("µs", 1))
_MOST_TICKS = 5
_LAST_TICK_PERCENT = 88  # past which its words would not fit


class Axis:
    """From the earliest to the latest of the moments, which are in microseconds. `digits` are those of a percentage."""

    def __init__(self, moments: Iterable[int | None], digits: int) -> None:
        known = [each for each in moments if each is not None]
        self.start = min(known, default=0)
        self.length = max(known, default=0) - self.start or 1
        self._digits = digits

    def place(self, start: int, end: int | None) -> tuple[float, float]:
        """The left edge and the width, in percent. What has not ended runs on, and nothing is too short to be drawn."""
        first, last = sorted((start, self.start + self.length if end is None else end))
        width = max((last - first) / self.length * 100, 10**-self._digits)
        left = min((first - self.start) / self.length * 100, 100 - width)
        return round(left, self._digits), round(width, self._digits)

    def ticks(self) -> list[tuple[float, str]]:
        """Round times, each with its place. None is the end, whose time would be a second figure for the duration."""
        unit, size = next((each for each in _UNITS if self.length >= 2 * each[1]), _UNITS[-1])
        least = self.length / size / _MOST_TICKS
        power = 10.0 ** math.floor(math.log10(least))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
        places = ((number * step * size / self.length * 100, number * step) for number in range(_MOST_TICKS))
        return [(round(x, 2), f"{time:g} {unit}" if time else "0") for x, time in places if x <= _LAST_TICK_PERCENT]
