"""Decides which rows belong to each shard.

A shard is the rows that began in one period of time. But rows that share a key, such as a trace id, form a group that
must stay together, so the whole group goes to the shard of its earliest row. Nearly every group lies within one period,
so a shard only has to list the few rows that were moved.

In `sql/shards`, a *line* is one record or one span, even though a line of a trace file holds many spans.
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

TICK_US = 2**24  # Time is cut in ticks of about 17 seconds, so no period is shorter than that.
_IDLE_US = 86_400 * 10**6
_ALL_TICKS = range(-(2**36), 2**36)  # These cover the years 1 to 9999.


class MovedRows(msgspec.Struct):
    """The records or spans of one part that are exceptions to a shard's period, by their numbers within the part.

    `added` began after the period and belong to the shard. `removed` began within it and belong to an earlier shard.
    """

    added: list[int] = []
    removed: list[int] = []


class Shard(msgspec.Struct):
    """The rows that began from `first_us` to before `until_us`, give or take the moved rows of each part.

    Times are in microseconds since 1970. `first_us` and `last_us` are the starts of the shard's first and last rows.
    The bounds are drawn tight around the rows, so a shard keeps its cache key when its period only gains or loses empty
    time.
    """

    until_us: int  # A row that began at or after this belongs to the shard only if it is listed as added.
    first_us: int
    last_us: int
    parts: dict[int, MovedRows]  # By number, every part that holds any of the shard's rows.


def whole_shard(part: NumberedPart) -> Shard:
    """The shard that consists of all the rows of one stored part, and no others."""
    assert part.stored
    first_us, last_us = part.stored.shard.first_start_us, part.stored.shard.last_start_us
    return Shard(last_us + 1, first_us, last_us, {part.number: MovedRows()})


def stored_part_of(shard: Shard, parts: Mapping[int, NumberedPart]) -> StoredPart | None:
    """The stored part that has just the rows of this shard, if there is one."""
    part = parts[next(iter(shard.parts))]
    return part.stored if part.stored and shard == whole_shard(part) else None


def provide_keys(engine: Engine, formats: Sequence[str]) -> None:
    """Defines three relations over the records and the rows of all `formats` together.

    `shards.lines` has the main key of each record or span, `shards.ties` its other keys, and `shards.activity` the time
    when it was last active.
    """
    for name in ("lines", "ties", "activity"):
        members = [f"shards.record_{name}", *(f"{each}.shard_{name}" for each in formats)]
        engine.provide_query(f"shards.{name}", " union all ".join(f"select * from {each}" for each in members))


def plan_shards(
    engine: Engine, parts: Sequence[NumberedPart], most_weight: int, *, is_for_history: bool
) -> list[Shard]:
    """Cuts the parts into shards, oldest first. `engine` must have their flat tables and `provide_keys`.

    A history's shards need no bounds that stay put from run to run, so they are packed fuller than halving leaves them.
    """
    weights = [(each.number, each.weight / each.records_and_spans) for each in parts if each.records_and_spans]
    engine.provide_rows("line_weights", {"part": "bigint", "weight": "double"}, lambda: weights)
    engine.provide_rows("tick", {"us": "bigint"}, lambda: [(TICK_US,)])
    [(ticks, loads)] = engine.tuples("shards/loads")
    loads_before = [0, *itertools.accumulate(loads)]
    periods = list(
        _packed_periods(ticks, loads_before, most_weight)
        if is_for_history
        else _periods(ticks, loads_before, _ALL_TICKS, most_weight)
    )
    starts = [(number, period.start) for number, period in enumerate(periods)]
    engine.provide_rows("periods", {"shard": "int", "first_tick": "bigint"}, lambda: starts)
    return _shards(periods, engine.dicts("shards/contents"))


def _periods(ticks: Sequence[int], loads_before: Sequence[int], within: range, most_weight: int) -> Iterator[range]:
    """Halves the ticks of `within` until each half weighs at most `most_weight`.

    Halving always cuts at the same places, so new rows change only the periods that they fall in. `loads_before[n]` is
    the weight of all rows before `ticks[n]`.
    """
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
    """Cuts each stretch of time into as few periods of equal weight as will fit under `most_weight`.

    A stretch ends where a day passes with no rows, so that a few late rows from last month do not make tonight's shard
    reach back a month. Two light stretches next to each other are not separated.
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
    """Builds the shards from the rows of `sql/shards/contents.sql`."""
    homes: defaultdict[int, set[int]] = defaultdict(set)
    shards: dict[int, Shard] = {}
    for row in contents:
        period = periods[row["shard"]]
        shard = shards.setdefault(row["shard"], Shard(period.stop * TICK_US, row["first_us"], row["last_us"], {}))
        shard.first_us, shard.last_us = min(shard.first_us, row["first_us"]), max(shard.last_us, row["last_us"])
        shard.parts.setdefault(row["part"], MovedRows()).added += row["moved"]
        homes[row["part"]].add(row["shard"])
    for row in contents:
        if row["period"] in homes[row["part"]]:
            shards[row["period"]].parts[row["part"]].removed += row["moved"]
    for shard in shards.values():
        shard.until_us = min(shard.until_us, shard.last_us + 1)
    return list(shards.values())
