"""An application's traffic, failures, duration and spend by day, with its new versions and its changes marked."""

import math
from collections.abc import Collection, Iterable, Sequence
from statistics import median
from typing import NamedTuple

from meshhub.common.text import format_duration, format_percent, format_usd
from meshhub.dataset import Dataset
from meshhub.model.changes import Change, DayFigures, Figure
from meshhub.report.html.days import Calendar, Chart, Reach, bars, single
from meshhub.report.text.wording import amount

Mark = tuple[str, float]  # A CSS class, and an x coordinate in the chart.

_MOST_OVER_A_CHANGE, _MOST_OVER_THE_USUAL = 2, 10  # how many times as high a bar may be, and still set the axis


class Release(NamedTuple):
    day: str
    version: str


class History:
    """Draws the charts of one application, each when it is asked for."""

    def __init__(
        self,
        calendar: Calendar,
        days: Sequence[DayFigures],
        changes: Sequence[Change] = (),
        unpriced: Collection[str] = (),
    ) -> None:
        """`unpriced` are the days that have an unpriced call."""
        self._unpriced = calendar.gathered((day, 1) for day in unpriced)
        self._calendar, self._days, self._changes = calendar, days, changes
        self._executions = self._sums("executions")
        self.releases = _releases(days)

    def traffic(self) -> Chart:
        return single(self._executions, "{:,.0f}".format)

    def failed(self) -> Chart:
        return single(self._sums("failed"), "{:,.0f}".format)

    def spend(self) -> Chart:
        sums = self._sums("own_spend_usd")
        pairs = zip(sums, self._unpriced, strict=True)
        return bars([sums], format_usd, ("" if usd is None else amount(usd, bool(lack)) for usd, lack in pairs))

    def chart(self, figure: Figure) -> Chart:
        """Where a bar holds several days, its p95 is the highest of theirs."""
        if figure == "traffic":
            return self.traffic()
        if figure == "p95DurationMs":
            figures = self._calendar.gathered(((day.day, day.p95_duration_ms) for day in self._days), max)
            return single(figures, format_duration, self._reach(figure, figures))
        field, spell = ("failed", format_percent) if figure == "failureRate" else ("own_spend_usd", format_usd)
        pairs = zip(self._sums(field), self._executions, strict=True)
        figures = [(part or 0) / whole if whole else None for part, whole in pairs]
        return single(figures, spell, self._reach(figure, figures))

    def _reach(self, figure: Figure, figures: Iterable[float | None]) -> Reach:
        """Bounds the axis, so that one extreme day with few executions is clipped and does not flatten the others."""
        levels = [level.value for each in self._changes if each.figure == figure for level in (each.before, each.after)]
        if any(levels):
            return max(levels), max(levels) * _MOST_OVER_A_CHANGE
        known = [each for each in figures if each]
        return 0, median(known) * _MOST_OVER_THE_USUAL if known and figure == "p95DurationMs" else math.inf

    def levels(self, change: Change, chart: Chart) -> str:
        """A line across the chart, at the figure before the change and then at the one while it lasted."""
        if change.figure == "traffic" or not chart.height:
            return ""
        before, after = (round(100 - each.value / chart.height * 100) for each in (change.before, change.after))
        end = self._calendar.place(change.ended_at) if change.ended_at else self._calendar.width
        others = (each for each in self._changes if each.figure == change.figure and each.at < change.at)
        start = max((self._calendar.place(each.ended_at or each.at) for each in others), default=0)
        return f"M{start} {before}H{self._calendar.place(change.at)}V{after}H{end}"

    def marks(self, figure: Figure, only: Change | None = None) -> list[Mark]:
        """A version is marked at the moment that a change gives for it, or else at the start of its first day."""
        place = self._calendar.place
        exact = {event.to: event.at for each in self._changes for event in each.coincides
                 if event.kind == "version" and event.application == each.application}  # fmt: skip
        changes = [only] if only else [each for each in self._changes if each.figure == figure]
        moments = [time for each in changes for time in (each.at, each.ended_at) if time]
        versions = {place(exact.get(each.version, each.day)) for each in self.releases}
        return [*(("version", x) for x in sorted(versions)), *(("change", place(time)) for time in moments)]

    def _sums(self, field: str) -> list[float | None]:
        return self._calendar.gathered((day.day, getattr(day, field)) for day in self._days)


def histories_of(dataset: Dataset, calendar: Calendar) -> dict[str, History]:
    unpriced = [(row.application, row.day) for row in dataset.ledger.by_application_and_day if row.unpriced_calls]
    return {
        name: History(
            calendar,
            days,
            [each for each in dataset.changes if each.application == name],
            [day for application, day in unpriced if application == name and day],
        )
        for name, days in dataset.days.items()
    }


def _releases(days: Iterable[DayFigures]) -> list[Release]:
    """Each version but the first, with the first day on which it ran."""
    first: dict[str, str] = {}
    for day in days:
        for version in day.versions:
            first.setdefault(version, day.day)
    return [Release(day, version) for version, day in first.items()][1:]
