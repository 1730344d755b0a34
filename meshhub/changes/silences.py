"""Finds where an application's traffic stopped: it ran nothing, at hours in which it usually runs a lot."""

import heapq
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import pairwise

from meshhub.changes.rhythm import DAY_MS, HOUR_MS, WEEK_MS
from meshhub.changes.shifts import Shift
from meshhub.changes.slots import Slots
from meshhub.model.changes import Level

_LEAST_MISSING = 25  # executions that would usually have run
_SHORTEST_MS = 3 * HOUR_MS
_MOST_SILENCES = 3  # an application with more gaps of about one length just runs now and then
_LONGER_THAN_USUAL = 1.5  # times the fourth longest gap
_LEAST_RUNNING = 0.2  # of their usual traffic, that other applications must have had
_USUAL_BURSTINESS = 2  # the rhythm of the day alone gives up to this much to executions that arrive one by one
_BLOCKS_MS = (HOUR_MS, 2 * HOUR_MS, 4 * HOUR_MS, 8 * HOUR_MS)
_BLOCKS_A_SILENCE, _FEWEST_BLOCKS = 4, 4
_FIRST_SATURDAY_MS = 2 * DAY_MS  # 3 January 1970


def silences(mesh: Mapping[str, Slots]) -> Iterator[Shift]:
    """A shift for each silence, but for those in which no other application ran either."""
    end_ms = max((slots.last_ms[-1] for slots in mesh.values()), default=0) + 1
    for application, slots in mesh.items():
        gaps = zip(slots.last_ms, [*slots.first_ms[1:], end_ms], strict=True)
        longest = heapq.nlargest(_MOST_SILENCES + 1, ((stop - start, start + 1, stop) for start, stop in gaps))
        usual_ms = longest.pop()[0] if len(longest) > _MOST_SILENCES else 0
        since_ms = slots.first_ms[0]
        for length, start, stop in sorted(longest, key=lambda gap: gap[1]):
            if length < max(_SHORTEST_MS, _LONGER_THAN_USUAL * usual_ms):
                continue
            if not _is_beyond_chance(slots, start, stop):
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


def _is_beyond_chance(slots: Slots, start: int, stop: int) -> bool:
    """Whether at least 25 executions are missing, or as many bursts where executions come in bursts.

    One other week says little about bursts, so the application's mean rate must then predict as many.
    """
    missing = _missing(slots, start, stop)
    if missing < _LEAST_MISSING or (burstiness := _burstiness(slots, start, stop) / _USUAL_BURSTINESS) <= 1:
        return missing >= _LEAST_MISSING
    running_ms = max(slots.last_ms[-1], stop) - slots.first_ms[0] - (stop - start)
    at_mean_rate = sum(slots.executions) * (stop - start) / max(running_ms, DAY_MS)
    return min(missing, at_mean_rate) >= _LEAST_MISSING * burstiness


def _is_shared(mesh: Mapping[str, Slots], start: int, stop: int, *, has_ended: bool) -> bool:
    """Whether the rest of the mesh was silent too, so that files are probably missing.

    It was if nothing at all ran, or nothing for half of a silence that ended. Where the files end, a few conversations
    may trail on, so in a silence that has not ended the others must have had a fifth of their usual traffic.
    """
    low, high = start + HOUR_MS, stop - HOUR_MS
    moments = sorted(moment for slots in mesh.values() for moment in slots.first_ms if low <= moment < high)
    longest = max(later - earlier for earlier, later in pairwise([low, *moments, high]))
    if has_ended or not moments:
        return not moments or 2 * longest > high - low
    running = {name: count for name, slots in mesh.items() if (count := slots.executions_between(low, high))}
    return sum(running.values()) < _LEAST_RUNNING * sum(_missing(mesh[name], low, high) for name in running)


def _burstiness(slots: Slots, start: int, stop: int) -> float:
    """How many times more the executions of a few hours vary, outside a silence, than if they arrived one by one.

    Each block of hours is held against the next, against the next day's and the next week's. The median counts.
    """
    block_ms = max(each for each in _BLOCKS_MS if each <= max(HOUR_MS, (stop - start) // _BLOCKS_A_SILENCE))
    counts: Counter[int] = Counter()
    for first_ms, executions in zip(slots.first_ms, slots.executions, strict=True):
        counts[first_ms // block_ms] += executions
    first, last, silent = min(counts), max(counts), range(start // block_ms, stop // block_ms + 1)
    ratios = []
    for lag in (1, DAY_MS // block_ms, WEEK_MS // block_ms):
        blocks = {each - back for each in counts for back in (0, lag) if first <= each - back <= last - lag}
        pairs = [
            (counts[each], counts[each + lag]) for each in blocks if each not in silent and each + lag not in silent
        ]
        if len(pairs) >= _FEWEST_BLOCKS:
            ratios.append(sum((one - other) ** 2 for one, other in pairs) / sum(map(sum, pairs)))
    return sorted(ratios)[(len(ratios) - 1) // 2] if ratios else 1


def _missing(slots: Slots, start: int, stop: int) -> int:
    """How many executions ran in the same hours a week earlier or later.

    With no such week it takes the day before, and counts nothing for the hours of a weekend.
    """
    first, last = slots.first_ms[0], slots.last_ms[-1]
    if start - WEEK_MS >= first:
        return slots.executions_between(start - WEEK_MS, min(stop - WEEK_MS, start))
    if stop + WEEK_MS <= last:
        return slots.executions_between(max(start + WEEK_MS, stop), stop + WEEK_MS)
    hours = range(start, min(stop, start + WEEK_MS) - HOUR_MS, HOUR_MS)
    weekdays = (hour for hour in hours if (hour - _FIRST_SATURDAY_MS) % WEEK_MS >= 2 * DAY_MS)
    last_day = (start - DAY_MS + (hour - start) % DAY_MS for hour in weekdays)
    return sum(slots.executions_between(hour, hour + HOUR_MS) for hour in last_day)
