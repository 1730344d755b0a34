"""The forecast for the newest record's month, and the list of savings."""

import calendar
import json
import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from msgspec.structs import replace

from meshhub.engine.engine import Engine
from meshhub.model.observed import RadarRow
from meshhub.model.spend import Forecast, Outlook, Saving

_HOUR_MS = 3_600_000
_DAY, _WEEK = 24, 168  # In hours. All times in this module are hours since 1970.
_FEWEST_DAYS = 7
_DAYS_COMPARED = 14  # This many days are each compared with a week earlier, to see how much days vary.
_RANGE_ERRORS = 2  # The range reaches this many standard errors to each side of the forecast.
_LEAST_SAVING_PERCENT = 1
_EXAMPLES = 3


def forecast_month(engine: Engine, applications: Collection[str] | None, since: datetime | None) -> Outlook:
    """Forecasts the spend of `applications`, or of the whole mesh if that is None.

    Each hour that is left in the month is taken to cost what the same hour did in the last week.
    """
    usd, unpriced = _hourly_spend(engine, applications)
    if not usd:
        return Outlook(None, "there are no executions")
    first, newest = min(usd), max(usd)
    month = _time(newest).replace(day=1, hour=0)
    start = _hour(month)
    end = start + _DAY * calendar.monthrange(month.year, month.month)[1]
    if since and since > month:
        return Outlook(None, f"the window begins after {month:%Y-%m} does")
    if (days := newest // _DAY - first // _DAY + 1) < _FEWEST_DAYS:
        return Outlook(None, f"it takes {_FEWEST_DAYS} days of executions, and these cover {days}")
    if first >= start + _DAY:
        return Outlook(None, f"the executions begin on {_time(first):%Y-%m-%d}, after the month does")

    def like(hour: int) -> int:
        """The same hour in the last week. If that is before the first day of the records, the next day stands in."""
        earlier = newest - (newest - hour) % _WEEK
        return earlier if earlier // _DAY >= first // _DAY else earlier + _DAY

    spent = math.fsum(usd.get(hour, 0) for hour in range(start, newest + 1))
    to_come = math.fsum(usd.get(like(hour), 0) for hour in range(newest + 1, end))
    days_left = (end - newest - 1) / _DAY
    # Each day to come has an error of its own, and the errors of the week that is repeated come back each week.
    doubt = _RANGE_ERRORS * _daily_deviation(usd) * math.sqrt(days_left + days_left**2 / 7)
    forecast = Forecast(
        month=f"{month:%Y-%m}",
        spent_usd=round(spent, 12),
        expected_usd=round(spent + to_come, 12),
        low_usd=round(spent + max(to_come - doubt, 0), 12),
        high_usd=round(spent + to_come + doubt, 12),
        unpriced_calls=sum(calls for hour, calls in unpriced.items() if hour >= min(start, newest - _WEEK)) or None,
    )
    return Outlook(forecast)


def find_savings(engine: Engine, lost_caches: Iterable[Saving], radar: Iterable[RadarRow]) -> list[Saving]:
    """The savings of the whole mesh that are large enough to report, largest first."""
    usd, _ = _hourly_spend(engine, None)
    if not usd:
        return []
    found = [
        *(Saving(kind="failed-requests", **row) for row in engine.dicts("bill/failed_requests")),
        *(Saving(kind="loops", **row) for row in engine.dicts("bill/loops")),
        *lost_caches,
        *_repeated_inputs(radar),
    ]
    total, first, newest = math.fsum(usd.values()), min(usd), max(usd)
    kept = [each for each in found if each.usd > 0 and is_worth_telling(each.usd, total)]
    if newest // _DAY - first // _DAY + 1 >= _FEWEST_DAYS:
        periods_a_month = 30 / math.ceil((newest - first + 1) / _DAY)
        kept = [replace(each, monthly_usd=round(each.usd * periods_a_month, 12)) for each in kept]
    return sorted(kept, key=lambda each: (-each.usd, each.kind, each.application, each.workflow, each.step or ""))


def is_worth_telling(saved_usd: float, total_usd: float) -> bool:
    return 100 * saved_usd >= _LEAST_SAVING_PERCENT * total_usd


def _repeated_inputs(radar: Iterable[RadarRow]) -> Iterator[Saving]:
    for row in radar:
        if row.is_candidate:
            yield Saving(
                kind="repeated-inputs",
                application=row.application,
                workflow=row.workflow,
                step=row.component,
                usd=row.saved_usd,
                executions=row.repeated_calls - row.repeated_inputs,
                examples=row.executions[:_EXAMPLES],
            )


def _hourly_spend(engine: Engine, applications: Collection[str] | None) -> tuple[dict[int, float], dict[int, int]]:
    """The dollars and the unpriced calls of each hour in which anything ran."""
    rows = engine.tuples("bill/hours", applications=None if applications is None else json.dumps(sorted(applications)))
    return {ms // _HOUR_MS: usd for ms, usd, _ in rows}, {ms // _HOUR_MS: calls for ms, _, calls in rows}


def _daily_deviation(usd: Mapping[int, float]) -> float:
    """The standard deviation of a day's spend.

    Each day is compared with the same weekday a week earlier, or with the day before if there are fewer than twelve
    days.
    """
    ends = range(max(usd) + 1, min(usd) + _DAY - 1, -_DAY)[: _DAYS_COMPARED + 7]
    days = [math.fsum(usd.get(hour, 0) for hour in range(end - _DAY, end)) for end in ends]
    pairs = list(zip(days, days[7:], strict=False) if len(days) >= 12 else pairwise(days))
    return math.sqrt(math.fsum((one - other) ** 2 for one, other in pairs) / (2 * len(pairs)))


def _time(hour: int) -> datetime:
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(hours=hour)


def _hour(moment: datetime) -> int:
    return (moment - _time(0)) // timedelta(hours=1)
