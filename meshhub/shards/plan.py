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
from typing import Any, Literal, NamedTuple

import msgspec

from meshhub.engine.engine import Engine
from meshhub.engine.parts import NODES_A_PART
from meshhub.ingest.reading import StoredPart
from meshhub.shards.parts import NumberedPart

TICK_US = 2**24  # Time is cut in ticks of about 17 seconds, so no period is shorter than that.
_IDLE_US = 86_400 * 10**6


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

    @property
    def period(self) -> range:
        """The ticks in which its rows began, other than the added ones."""
        return range(self.first_us // TICK_US, (self.until_us - 1) // TICK_US + 1)

    def moved_lines(self, how: Literal["added", "removed"]) -> list[int]:
        """The ids of the records and spans that were moved into it, or out of it."""
        return [part * NODES_A_PART + node for part, each in self.parts.items() for node in getattr(each, how)]


class Cut(NamedTuple):
    """New shards, oldest first, and the weight of each.

    `in_the_way` lists the kept shards that would gain a row. If there are any, cut again with those reopened.
    """

    shards: list[Shard]
    weights: list[int]
    in_the_way: list[Shard]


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
    engine: Engine,
    parts: Sequence[NumberedPart],
    most_weight: int,
    kept: Sequence[Shard],
    reopened: Sequence[Shard],
    *,
    has_small_tail: bool,
) -> Cut:
    """Cuts those rows of the parts that are in no `kept` shard. `engine` must have their tables and `provide_keys`.

    The `kept` shards of an earlier cut stay as they are, and none of them may share a key with a new row. The rows of
    its `reopened` shards are cut again. The next file is likely to continue the newest requests, so with
    `has_small_tail` those get a shard that is quick to redo.
    """
    weights = [(each.number, each.weight / each.records_and_spans) for each in parts if each.records_and_spans]
    engine.provide_rows("line_weights", {"part": "bigint", "weight": "double"}, lambda: weights)
    engine.provide_rows("tick", {"us": "bigint"}, lambda: [(TICK_US,)])
    [(ticks, loads)] = engine.tuples("shards/loads")
    by_period = {each.period: each for each in kept}
    stretches = _between(ticks, sorted(by_period, key=lambda each: each.start))
    if has_small_tail:
        stretches += _with_tail(stretches.pop(), loads, most_weight)
    free = dict(each for it in stretches if ticks[it] for each in _packed_periods(ticks[it], loads[it], most_weight))
    periods = sorted([*free, *by_period], key=lambda each: each.start)
    starts = [(number, period.start) for number, period in enumerate(periods)]
    engine.provide_rows("periods", {"shard": "int", "first_tick": "bigint"}, lambda: starts)
    staying = {number: by_period[period] for number, period in enumerate(periods) if period in by_period}
    moved = [
        (line, number)
        for number, shard in (*staying.items(), *((None, each) for each in reopened))
        for line in shard.moved_lines("added")
    ]
    engine.provide_rows("moved_lines", {"line_id": "bigint", "kept_in": "int"}, lambda: moved)

    contents = engine.dicts("shards/contents")
    old_parts = {part for each in (*kept, *reopened) for part in each.parts}
    entered = {row["shard"] for row in contents if row["has_reopened_lines"] or row["part"] not in old_parts}
    shards = {number: each for number, each in _shards(periods, contents).items() if number not in staying}
    return Cut(
        shards=list(shards.values()),
        weights=[free[periods[number]] for number in shards],
        in_the_way=[each for number, each in staying.items() if number in entered],
    )


def _between(ticks: Sequence[int], periods: Sequence[range]) -> list[slice]:
    """The stretches of `ticks` that lie before, between and after the periods. Some may be empty."""
    edges = [bisect.bisect_left(ticks, edge) for each in periods for edge in (each.start, each.stop)]
    return list(map(slice, [0, *edges[1::2]], [*edges[::2], len(ticks)]))


def _with_tail(stretch: slice, loads: Sequence[int], most_weight: int) -> list[slice]:
    """Splits the newest ticks off a stretch that weighs over half a shard. They weigh up to a sixteenth of one."""
    from_the_end = list(itertools.accumulate(reversed(loads[stretch]), initial=0))
    if from_the_end[-1] <= most_weight // 2:
        return [stretch]
    first_of_tail = stretch.stop - bisect.bisect_right(from_the_end, most_weight // 16) + 1
    return [slice(stretch.start, first_of_tail), slice(first_of_tail, stretch.stop)]


def is_light(weight: int, most_weight: int) -> bool:
    return weight < most_weight // 4


def _packed_periods(ticks: Sequence[int], loads: Sequence[int], most_weight: int) -> Iterator[tuple[range, int]]:
    """Cuts each stretch of time into as few periods of equal weight as will fit under `most_weight`.

    A stretch ends where a day passes with no rows, so that a few late rows from last month do not make tonight's shard
    reach back a month. Two light stretches next to each other are not separated.
    """
    loads_before = [0, *itertools.accumulate(loads)]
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
        for start, stop in itertools.pairwise(cuts):
            yield range(ticks[start], ticks[stop - 1] + 1), loads_before[stop] - loads_before[start]


def _shards(periods: Sequence[range], contents: Sequence[Mapping[str, Any]]) -> dict[int, Shard]:
    """Builds the shards from the rows of `sql/shards/contents.sql`, by the numbers of their periods."""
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
    return shards
