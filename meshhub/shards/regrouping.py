"""Finds the stored shards that share a request with new rows, and cuts those shards and rows into new shards."""

import contextlib
from collections.abc import Iterator, Sequence

from meshhub.engine.connection import Room
from meshhub.engine.engine import Engine
from meshhub.engine.startup import start_engine
from meshhub.shards.kits import KEYS, Scope
from meshhub.shards.parts import NumberedPart, tables_of
from meshhub.shards.plan import Shard, plan_shards, provide_keys, whole_shard
from meshhub.shards.resolver import Resolver, ScopedShard


def touched_by(loose: Sequence[NumberedPart], stored: Sequence[NumberedPart], resolver: Resolver) -> set[int]:
    """The numbers of the `stored` parts that share a key with any `loose` part.

    Only the list of keys that is stored with each shard is read, and not the shard's rows.
    """
    if not (stored and any(each.records_and_spans for each in loose)):
        return set()
    keys = resolver.resolved(KEYS, [ScopedShard(whole_shard(each), Scope()) for each in stored])
    with _engine_over(loose, resolver) as engine:
        engine.provide_query("shards.stored_keys", resolver.rows_of(KEYS, "shards.keys", keys))
        return {stored[place].number for (place,) in engine.tuples("shards/touched")}


def cut_into_shards(parts: Sequence[NumberedPart], resolver: Resolver, most_weight: int) -> list[Shard]:
    if not any(each.records_and_spans for each in parts):
        return []
    with _engine_over(parts, resolver) as engine:
        return plan_shards(engine, parts, most_weight, is_for_history=resolver.is_for_history)


@contextlib.contextmanager
def _engine_over(parts: Sequence[NumberedPart], resolver: Resolver) -> Iterator[Engine]:
    formats, room = [each.name for each in resolver.formats], Room.of(resolver.settings, resolver.pool.workspace.path)
    with contextlib.closing(start_engine(lambda table: tables_of(parts, [table]), formats, {}, room)) as engine:
        provide_keys(engine, formats)
        yield engine
