"""Finds the shards that share a request with new rows, and cuts those shards and rows into new shards."""

import contextlib
from collections.abc import Iterator, Sequence

from meshhub.engine.connection import Room
from meshhub.engine.engine import Engine
from meshhub.engine.startup import start_engine
from meshhub.shards.kits import KEYS, Scope
from meshhub.shards.parts import NumberedPart, tables_of
from meshhub.shards.plan import Cut, Shard, plan_shards, provide_keys, whole_shard
from meshhub.shards.resolver import Resolver, ScopedShard


def touched_by(new: Sequence[NumberedPart], shards: Sequence[Shard], resolver: Resolver) -> list[Shard]:
    """Those of `shards` that share a key with a `new` part. Only their lists of keys are read, and not their rows."""
    if not (shards and any(each.records_and_spans for each in new)):
        return []
    keys = resolver.resolved(KEYS, [ScopedShard(each, Scope()) for each in shards])
    with _engine_over(new, resolver) as engine:
        engine.provide_query("shards.stored_keys", resolver.rows_of(KEYS, "shards.keys", keys))
        return [shards[place] for (place,) in engine.tuples("shards/touched")]


def stored_parts_touched_by(
    new: Sequence[NumberedPart], stored: Sequence[NumberedPart], resolver: Resolver
) -> set[int]:
    """The numbers of those of a history's parts that share a key with a `new` part."""
    return {part for each in touched_by(new, list(map(whole_shard, stored)), resolver) for part in each.parts}


def cut_into_shards(
    parts: Sequence[NumberedPart],
    resolver: Resolver,
    most_weight: int,
    kept: Sequence[Shard] = (),
    reopened: Sequence[Shard] = (),
) -> Cut:
    if not any(each.records_and_spans for each in parts):
        return Cut([], [], [])
    with _engine_over(parts, resolver) as engine:
        return plan_shards(engine, parts, most_weight, kept, reopened, has_small_tail=not resolver.is_for_history)


@contextlib.contextmanager
def _engine_over(parts: Sequence[NumberedPart], resolver: Resolver) -> Iterator[Engine]:
    formats, room = [each.name for each in resolver.formats], Room.of(resolver.settings, resolver.pool.workspace.path)
    with contextlib.closing(start_engine(lambda table: tables_of(parts, [table]), formats, {}, room)) as engine:
        provide_keys(engine, formats)
        yield engine
