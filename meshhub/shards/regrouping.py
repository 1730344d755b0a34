"""Finds the stored shards that other rows belong with, and cuts such rows and shards into new ones."""

import contextlib
from collections.abc import Iterator, Sequence

from meshhub.engine.connection import Room
from meshhub.engine.engine import Engine
from meshhub.engine.startup import start_engine
from meshhub.shards.kits import KEYS, Scope
from meshhub.shards.parts import NumberedPart, tables_of
from meshhub.shards.plan import Shard, plan_shards, provide_keys, whole_shard
from meshhub.shards.resolver import Asked, Resolver


def touched_by(loose: Sequence[NumberedPart], stored: Sequence[NumberedPart], resolver: Resolver) -> set[int]:
    """The numbers of those `stored` parts that share a key with any of the `loose` ones. Only their keys are read."""
    if not (stored and any(each.lines for each in loose)):
        return set()
    keys = resolver.resolved(KEYS, [Asked(whole_shard(each), Scope()) for each in stored])
    with _engine_over(loose, resolver) as engine:
        engine.provide_query("shards.stored_keys", resolver.rows_of(KEYS, "shards.keys", keys))
        return {stored[place].number for (place,) in engine.tuples("shards/touched")}


def cut_into_shards(parts: Sequence[NumberedPart], resolver: Resolver, most_weight: int) -> list[Shard]:
    if not any(each.lines for each in parts):
        return []
    with _engine_over(parts, resolver) as engine:
        return plan_shards(engine, parts, most_weight, is_to_last=resolver.is_to_last)


@contextlib.contextmanager
def _engine_over(parts: Sequence[NumberedPart], resolver: Resolver) -> Iterator[Engine]:
    formats, room = [each.name for each in resolver.formats], Room.of(resolver.settings, resolver.pool.workspace.path)
    with contextlib.closing(start_engine(lambda table: tables_of(parts, [table]), formats, {}, room)) as engine:
        provide_keys(engine, formats)
        yield engine
