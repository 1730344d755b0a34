"""Small bar charts by UTC day.

All share one calendar, which puts several days in a bar's slot if the period is long.
"""

import functools
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from typing import NamedTuple

_FEWEST_SLOTS, _MOST_SLOTS = 16, 92
_SLOTS_A_PAGE = 4000  # shared by the applications, so that many of them do not make a large page
_SLOT = 10  # a slot's width in a drawing, whose height is 100
_NEEDLESS_ZEROS = re.compile(r"\.0+(?!\d)|(?<=\.\d\d)0+$")

Reach = tuple[float, float]  # The lowest top of an axis, and the highest value that may raise it.
_ANY: Reach = (0, math.inf)


class Chart(NamedTuple):
    """`paths` draw each series, `top` labels the top of the axis, and `readings` hold each slot's value as text.

    `height` is the value at the top of the axis, and `overflows` draws a mark on each bar that is taller.
    """

    paths: list[str]
    top: str
    readings: str
    height: float
    overflows: str


class Calendar:
    """The days from the first record to the last."""

    def __init__(self, days: Iterable[str], applications: int) -> None:
        numbers = [_number(day) for day in days]
        self._first, self._last = min(numbers, default=1), max(numbers, default=1)
        most = min(max(_SLOTS_A_PAGE // (applications or 1), _FEWEST_SLOTS), _MOST_SLOTS)
        self.first, self.last = _day(self._first), _day(self._last)
        self.days_a_slot = math.ceil((self._last - self._first + 1) / most)
        self.slots = (self._last - self._first) // self.days_a_slot + 1
        self.width = self.slots * _SLOT

    def periods(self) -> list[str]:
        starts = range(self._first, self._last + 1, self.days_a_slot)
        ends = (min(start + self.days_a_slot - 1, self._last) for start in starts)
        return [
            _day(start) if start == end else f"{_day(start)} to {_day(end)}"
            for start, end in zip(starts, ends, strict=True)
        ]

    def counts(self, *by_day: Mapping[str, int]) -> Chart:
        return single(self.gathered(pair for each in by_day for pair in each.items()), "{:,.0f}".format)

    def place(self, time: str) -> float:
        """The x coordinate of a moment in a chart."""
        days = _number(time[:10]) - self._first + int(time[11:13] or 0) / 24
        return round(min(max(days / self.days_a_slot, 0), self.slots) * _SLOT, 1)

    def gathered(
        self, figures: Iterable[tuple[str, float | None]], join: Callable[[list[float]], float] = sum
    ) -> list[float | None]:
        """Combines values by day into one value for each slot, or `None` for a slot that has none."""
        slots: list[list[float]] = [[] for _ in range(self.slots)]
        for day, figure in figures:
            if figure is not None:
                slots[(_number(day) - self._first) // self.days_a_slot].append(figure)
        return [join(each) if each else None for each in slots]


def bars(
    series: Sequence[Sequence[float | None]],
    spell: Callable[[float], str],
    readings: Iterable[str],
    reach: Reach = _ANY,
) -> Chart:
    """Draws stacked bars, with the first series at the bottom. Even the smallest value gets a visible bar."""
    stacks = list(zip(*series, strict=True))
    totals = [sum(each for each in stack if each and each > 0) for stack in stacks]
    least, most = reach
    top = _round_up(max([least, *(each for each in totals if each <= most)]))
    inset = 1 if len(stacks) > 6 else 3
    paths = [""] * len(series)
    for slot, stack in enumerate(stacks):
        total, floor = 0.0, 100
        for number, figure in enumerate(stack):
            if figure and figure > 0:
                total += figure
                roof = min(round(100 - min(total / top, 1) * 100), 98)
                paths[number] += f"M{slot * _SLOT + inset} {floor}V{roof}h{_SLOT - 2 * inset}V{floor}"
                floor = roof
    overflows = "".join(
        f"M{slot * _SLOT + inset} -2l{_SLOT // 2 - inset} -7l{_SLOT // 2 - inset} 7z"
        for slot, total in enumerate(totals)
        if total > top
    )
    return Chart(paths, _NEEDLESS_ZEROS.sub("", spell(top)), "|".join(readings), top, overflows)


def single(figures: Sequence[float | None], spell: Callable[[float], str], reach: Reach = _ANY) -> Chart:
    return bars([figures], spell, ("" if each is None else spell(each) for each in figures), reach)


@functools.cache
def _number(day: str) -> int:
    return date.fromisoformat(day).toordinal()


def _day(number: int) -> str:
    return date.fromordinal(number).isoformat()


def _round_up(figure: float) -> float:
    """Rounds up to a number that reads well at the top of an axis."""
    if figure <= 0:
        return 0
    unit = 10.0 ** math.floor(math.log10(figure))
    steps = (1, 2, 3, 4, 5, 6, 8, 10, 20) if unit == 1 else (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 12)
    return next(step * unit for step in steps if step * unit >= figure)
