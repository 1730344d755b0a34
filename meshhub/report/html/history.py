"""An application's traffic, failures, duration and spend by day, with its new versions and its changes marked."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from meshhub.common.text import format_duration, format_percent, format_usd
from meshhub.dataset import Dataset
from meshhub.model.changes import Change, DayFigures, Figure
from meshhub.report.html.days import Calendar, Chart, bars, single
from meshhub.report.text.wording import amount

Mark = tuple[str, float]  # a class, and a place in the drawing


class Release(NamedTuple):
    day: str
    version: str


class History:
    """Each chart is drawn when it is asked for."""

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
            return single(
                self._calendar.gathered(((day.day, day.p95_duration_ms) for day in self._days), max), format_duration
            )
        field, spell = ("failed", format_percent) if figure == "failureRate" else ("own_spend_usd", format_usd)
        pairs = zip(self._sums(field), self._executions, strict=True)
        return single([(part or 0) / whole if whole else None for part, whole in pairs], spell)

    def marks(self, figure: Figure) -> list[Mark]:
        """A version is marked at the moment that a change gives for it, or else at the start of its first day."""
        place = self._calendar.place
        exact = {event.to: event.at for each in self._changes for event in each.coincides
                 if event.kind == "version" and event.application == each.application}  # fmt: skip
        moments = [time for each in self._changes if each.figure == figure for time in (each.at, each.ended_at) if time]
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
