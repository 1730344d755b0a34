"""Spend as bars by UTC day.

Only model calls are added up across applications, since a caller's spend may hold what its receivers spent.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from meshhub.dataset import Dataset

_FEWEST_BARS, _MOST_BARS = 14, 120  # of a chart
_BARS_A_PAGE = 8000
_SERIES = 5  # models with a colour of their own


class Bar(NamedTuple):
    """Places are in percent of the chart."""

    x: float
    y: float
    width: float
    height: float
    series: int
    period: str
    usd: float


class Chart(NamedTuple):
    bars: list[Bar]
    top_usd: float


class ModelSpend(NamedTuple):
    model: str
    calls: int
    input_tokens: int
    output_tokens: int
    usd: float


class Calendar:
    """The days from the first record to the last, which all charts share. A long period has several days to a bar."""

    def __init__(self, days: Iterable[str], most_bars: int) -> None:
        self._numbers = {day: date.fromisoformat(day).toordinal() for day in set(days)}
        self._first, self._last = min(self._numbers.values(), default=1), max(self._numbers.values(), default=1)
        self.first, self.last = _day(self._first), _day(self._last)
        self.days_a_bar = math.ceil((self._last - self._first + 1) / most_bars)
        self._slots = (self._last - self._first) // self.days_a_bar + 1

    def chart(self, amounts: Iterable[tuple[str, int, float]]) -> Chart:
        """Of (day, series, dollars). A day's series are stacked, the lowest number at the bottom."""
        stacks: defaultdict[int, defaultdict[int, float]] = defaultdict(lambda: defaultdict(float))
        for day, series, usd in amounts:
            stacks[(self._numbers[day] - self._first) // self.days_a_bar][series] += usd
        top = _round_up(max((sum(usd for usd in stack.values() if usd > 0) for stack in stacks.values()), default=0))
        step = 100 / self._slots
        width = min(step * 0.72, 12)
        bars = []
        for slot, stack in sorted(stacks.items()):
            y = 100.0
            for series, usd in sorted(stack.items()):
                if usd > 0:
                    y -= (height := usd / top * 100)
                    places = (round(each, 2) for each in (slot * step + (step - width) / 2, y, width, height))
                    bars.append(Bar._make((*places, series, self._period(slot), usd)))
        return Chart(bars, top)

    def _period(self, slot: int) -> str:
        first = self._first + slot * self.days_a_bar
        last = min(first + self.days_a_bar - 1, self._last)
        return _day(first) if first == last else f"{_day(first)} to {_day(last)}"


class Spend(NamedTuple):
    """`series` names each colour of `chart`, and `models` are the costliest first."""

    calendar: Calendar
    chart: Chart
    series: Sequence[str]
    models: list[ModelSpend]
    models_by_application: Mapping[str, list[ModelSpend]]
    charts_by_application: Mapping[str, Chart]


def spend_of(dataset: Dataset) -> Spend:
    records = dataset.records
    most_bars = min(max(_BARS_A_PAGE // (len(records) or 1), _FEWEST_BARS), _MOST_BARS)
    calendar = Calendar((each.day for health in records.values() for each in health.spend_by_day), most_bars)
    by_application: defaultdict[str | None, list[ModelSpend]] = defaultdict(list)
    daily: list[tuple[str, str, float]] = []
    for application, day, *figures in dataset.engine.tuples("page/spend_by_model"):
        if day is None:
            by_application[application].append(ModelSpend(*figures))
        else:
            daily.append((day, figures[0], figures[-1]))
    models = by_application.pop(None, [])
    series = [each.model for each in models[:_SERIES]] + ["other models"] * (len(models) > _SERIES)
    numbers = {each.model: min(number, _SERIES) for number, each in enumerate(models)}
    return Spend(
        calendar,
        calendar.chart((day, numbers[model], usd) for day, model, usd in daily),
        series,
        models,
        {name: by_application[name] for name in records},
        {name: calendar.chart((each.day, 0, each.usd) for each in own.spend_by_day) for name, own in records.items()},
    )


def _day(number: int) -> str:
    return date.fromordinal(number).isoformat()


def _round_up(usd: float) -> float:
    """To a figure that reads well at the top of an axis, and so does its half."""
    if usd <= 0:
        return 0
    unit = 10.0 ** math.floor(math.log10(usd))
    return next(step * unit for step in (1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10, 12) if step * unit >= usd)
