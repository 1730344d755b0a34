"""Decides which rows make each shard: those of a period of time, with the exceptions that keep requests whole.

Rows that share a key are a group, and a group belongs to the shard of its earliest row. Nearly every group lies within
one period, so only the few rows that leave theirs are listed.
"""

import bisect
import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec

from meshhub.engine.engine import Engine
from meshhub.ingest.reading import StoredPart
from meshhub.shards.parts import NumberedPart

TICK_US = 2**24  # about 17 seconds; no period is shorter
_IDLE_US = 86_400 * 10**6
_ALL_TICKS = range(-(2**36), 2**36)  # these cover the years 1 to 9999


class Exceptions(msgspec.Struct):
    """The nodes of one part that a shard has though they began outside its period, and those that it lacks."""

    added: list[int] = []
    removed: list[int] = []


class Shard(msgspec.Struct):
    """Times are in microseconds since 1970. `first_us` and `last_us` are the starts of its own first and last rows.

    It says nothing of its period that its rows do not show, so it stays the same when only empty time is cut off.
    """

    until_us: int  # rows that began at or after this are its own only if they are listed
    first_us: int
    last_us: int
    parts: dict[int, Exceptions]  # by number, those that have any of its rows


def whole_shard(part: NumberedPart) -> Shard:
    """The shard that a stored part is by itself."""
    assert part.stored
    first_us, last_us = part.stored.shard.first_start_us, part.stored.shard.last_start_us
    return Shard(last_us + 1, first_us, last_us, {part.number: Exceptions()})


def stored_part_of(shard: Shard, parts: Mapping[int, NumberedPart]) -> StoredPart | None:
    """The stored part that has just the rows of this shard, if there is one."""
    part = parts[next(iter(shard.parts))]
    return part.stored if part.stored and shard == whole_shard(part) else None


def provide_keys(engine: Engine, formats: Sequence[str]) -> None:
    """Joins what each format says of its lines: their own keys, their other keys, and when they were last active."""
    for name in ("lines", "ties", "activity"):
        members = [f"shards.record_{name}", *(f"{each}.shard_{name}" for each in formats)]
        engine.provide_query(f"shards.{name}", " union all ".join(f"select * from {each}" for each in members))


def plan_shards(engine: Engine, parts: Sequence[NumberedPart], most_weight: int, *, is_to_last: bool) -> list[Shard]:
    """Oldest first. `engine` has the flat tables of all `parts`, and their keys.

    Shards that are to last are never cut again, so they may be packed fuller than halving leaves them.
    """
    weights = [(each.number, each.weight / each.lines) for each in parts if each.lines]
    engine.provide_rows("line_weights", {"part": "bigint", "weight": "double"}, lambda: weights)
    engine.provide_rows("tick", {"us": "bigint"}, lambda: [(TICK_US,)])
    [(ticks, loads)] = engine.tuples("shards/loads")
    loads_before = [0, *itertools.accumulate(loads)]
    periods = list(
        _packed_periods(ticks, loads_before, most_weight)
        if is_to_last
        else _periods(ticks, loads_before, _ALL_TICKS, most_weight)
    )
    starts = [(number, period.start) for number, period in enumerate(periods)]
    engine.provide_rows("periods", {"shard": "int", "first_tick": "bigint"}, lambda: starts)
    return _shards(periods, engine.dicts("shards/contents"))


def _periods(ticks: Sequence[int], loads_before: Sequence[int], within: range, most_weight: int) -> Iterator[range]:
    """Halves `within` until each half is light enough. So new rows move no bound of a period that they are not in."""
    first, end = (bisect.bisect_left(ticks, each) for each in (within.start, within.stop))
    if end - first > 1 and loads_before[end] - loads_before[first] > most_weight:
        middle = len(within) // 2
        for half in (within[:middle], within[middle:]):
            yield from _periods(ticks, loads_before, half, most_weight)
    elif end > first:
        yield within


def is_light(weight: int, most_weight: int) -> bool:
    return weight < most_weight // 4


def _packed_periods(ticks: Sequence[int], loads_before: Sequence[int], most_weight: int) -> Iterator[range]:
    """Cuts each stretch of time into as few periods of equal weight as are light enough.

    A stretch ends at an idle day, so that a few late rows of last month do not make tonight's shard reach back to then.
    Light stretches in a row stay together all the same.
    """
    gaps = [place for place in range(1, len(ticks)) if (ticks[place] - ticks[place - 1]) * TICK_US > _IDLE_US]
    weights = [loads_before[end] - loads_before[first] for first, end in itertools.pairwise([0, *gaps, len(ticks)])]
    ends = [
        gap
        for gap, beside in zip(gaps, itertools.pairwise(weights), strict=True)
        if not is_light(max(beside), most_weight)
    ]
    for first, end in itertools.pairwise([0, *ends, len(ticks)]):
        weight = loads_before[end] - loads_before[first]
        count = -(-weight // most_weight)
        shares = (loads_before[first] + weight * each // count for each in range(1, count))
        cuts = sorted({first, end, *(bisect.bisect_left(loads_before, each, first, end) for each in shares)})
        yield from (range(ticks[start], ticks[stop - 1] + 1) for start, stop in itertools.pairwise(cuts))


def _shards(periods: Sequence[range], contents: Sequence[Mapping[str, Any]]) -> list[Shard]:
    homes: defaultdict[int, set[int]] = defaultdict(set)
    shards: dict[int, Shard] = {}
    for row in contents:
        period = periods[row["shard"]]
        shard = shards.setdefault(row["shard"], Shard(period.stop * TICK_US, row["first_us"], row["last_us"], {}))
        shard.first_us, shard.last_us = min(shard.first_us, row["first_us"]), max(shard.last_us, row["last_us"])
        shard.parts.setdefault(row["part"], Exceptions()).added += row["moved"]
        homes[row["part"]].add(row["shard"])
    for row in contents:
        if row["period"] in homes[row["part"]]:
            shards[row["period"]].parts[row["part"]].removed += row["moved"]
    for shard in shards.values():
        shard.until_us = min(shard.until_us, shard.last_us + 1)
    return list(shards.values())
