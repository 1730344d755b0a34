"""Finds where an application's traffic stopped: it ran nothing, at hours in which it usually runs a lot."""

import heapq
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import pairwise

from meshhub.changes.rhythm import DAY_MS, HOUR_MS, WEEK_MS
from meshhub.changes.shifts import Shift
from meshhub.changes.slots import Slots
from meshhub.model.changes import Level

_LEAST_MISSING = 25
_SHORTEST_MS = 3 * HOUR_MS
_MOST_SILENCES = 3  # an application with more of one length runs in bursts
_LONGER_THAN_USUAL = 1.5
_USUAL_BURSTINESS = 1.5  # that the rhythm of the day gives to executions which arrive one by one
_FIRST_SATURDAY_MS = 2 * DAY_MS  # 3 January 1970


def silences(mesh: Mapping[str, Slots]) -> Iterator[Shift]:
    """Where no other application ran either, files are more likely missing than traffic, and nothing is said."""
    end_ms = max((slots.last_ms[-1] for slots in mesh.values()), default=0) + 1
    for application, slots in mesh.items():
        gaps = zip(slots.last_ms, [*slots.first_ms[1:], end_ms], strict=True)
        longest = heapq.nlargest(_MOST_SILENCES + 1, ((stop - start, start + 1, stop) for start, stop in gaps))
        usual_ms = longest.pop()[0] if len(longest) > _MOST_SILENCES else 0
        since_ms = slots.first_ms[0]
        for length, start, stop in sorted(longest, key=lambda gap: gap[1]):
            if length < max(_SHORTEST_MS, _LONGER_THAN_USUAL * usual_ms):
                continue
            missing = _missing(slots, start, stop)
            if (
                missing < _LEAST_MISSING
                or missing < _LEAST_MISSING * _burstiness(slots, start, stop) / _USUAL_BURSTINESS
            ):
                continue
            if len(mesh) > 1 and _is_shared(mesh, start, stop, has_ended=stop < end_ms):
                continue
            size = slots.executions_between(since_ms, start)
            doubt_ms = HOUR_MS + min(usual_ms, DAY_MS)
            yield Shift(
                application=application,
                figure="traffic",
                is_worse=True,
                from_ms=since_ms,
                at_ms=start - 1,
                until_ms=stop,
                ended_ms=stop if stop < end_ms else None,
                near_ms=(start - HOUR_MS, start + doubt_ms),
                around_ms=(start - DAY_MS, start + doubt_ms + DAY_MS),
                before=Level(size * DAY_MS / max(start - since_ms, DAY_MS), size),
                after=Level(0, 0),
            )
            since_ms = stop


def _is_shared(mesh: Mapping[str, Slots], start: int, stop: int, *, has_ended: bool) -> bool:
    """Whether nothing at all ran in a silence, or for half of one that ended. Applications fall silent one by one."""
    low, high = start + HOUR_MS, stop - HOUR_MS
    moments = sorted(moment for slots in mesh.values() for moment in slots.first_ms if low <= moment < high)
    longest = max(later - earlier for earlier, later in pairwise([low, *moments, high]))
    return not moments or (has_ended and 2 * longest > high - low)


def _burstiness(slots: Slots, start: int, stop: int) -> float:
    """How many times more the executions of an hour vary, outside a silence, than if they arrived one by one.

    Each hour is held against the next, and against the same hour of the next day, and the closer likeness counts.
    """
    counts: Counter[int] = Counter()
    for first_ms, executions in zip(slots.first_ms, slots.executions, strict=True):
        counts[first_ms // HOUR_MS] += executions
    first, last, silent = min(counts), max(counts), range(start // HOUR_MS, stop // HOUR_MS + 1)
    ratios = []
    for lag in (1, 24):
        hours = {hour - back for hour in counts for back in (0, lag) if first <= hour - back <= last - lag}
        pairs = [
            (counts[hour], counts[hour + lag]) for hour in hours if hour not in silent and hour + lag not in silent
        ]
        if pairs:
            ratios.append(sum((one - other) ** 2 for one, other in pairs) / sum(map(sum, pairs)))
    return min(ratios, default=1)


def _missing(slots: Slots, start: int, stop: int) -> int:
    """What ran in the same hours a week earlier or later. With no such week: a day earlier, leaving out weekends."""
    first, last = slots.first_ms[0], slots.last_ms[-1]
    if start - WEEK_MS >= first:
        return slots.executions_between(start - WEEK_MS, min(stop - WEEK_MS, start))
    if stop + WEEK_MS <= last:
        return slots.executions_between(max(start + WEEK_MS, stop), stop + WEEK_MS)
    hours = range(start, min(stop, start + WEEK_MS) - HOUR_MS, HOUR_MS)
    weekdays = (hour for hour in hours if (hour - _FIRST_SATURDAY_MS) % WEEK_MS >= 2 * DAY_MS)
    last_day = (start - DAY_MS + (hour - start) % DAY_MS for hour in weekdays)
    return sum(slots.executions_between(hour, hour + HOUR_MS) for hour in last_day)
