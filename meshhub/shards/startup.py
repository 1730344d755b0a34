"""Starts the engine of one reading, either directly over its flat tables or over shards."""

from collections.abc import Sequence
from functools import partial

import msgspec

from meshhub.common.fingerprint import release
from meshhub.common.settings import Settings
from meshhub.engine.answers import Answers
from meshhub.engine.connection import Room
from meshhub.engine.engine import Engine
from meshhub.engine.exports import attach_exports
from meshhub.engine.startup import start_engine
from meshhub.formats.contract import Given
from meshhub.ingest.batch import Batch
from meshhub.ingest.batch_pool import BatchPool
from meshhub.ingest.cache import Cache
from meshhub.ingest.reading import Reading
from meshhub.shards.merging import Shards
from meshhub.shards.parts import NumberedPart, numbered_parts, weight_of
from meshhub.shards.resolver import Resolver
from meshhub.shards.writing import saved_in

# Weights are the bytes of memory that resolving takes. Each shard pays again for planning its queries, so a hub is cut
# only once it is well past the size of one.
SHARD_WEIGHT = 200 * 10**6
MOST_UNCUT_WEIGHT = 300 * 10**6
# An export must be copied to Parquet before it can be cut, which doubles the time. So unless memory is limited, one of
# up to about 12 GB of records is read whole.
MOST_UNCUT_WEIGHT_WITH_AN_EXPORT = 2500 * 10**6
# Past this weight, an uncut hub too keeps its largest facts as Parquet. That is as quick as a table, which would take
# memory for every repetition of a name.
MOST_WEIGHT_IN_MEMORY = 50 * 10**6
_LARGEST_FACTS = ("marts.own_spend", "marts.calls", "marts.tree_nodes", "facts.measures", "facts.dependency_calls")


def is_cut(reading: Reading, settings: Settings) -> bool:
    """Whether a reading is resolved in shards. It is if it includes a history, or if it is large."""
    reads_an_export_whole = reading.exports and not settings.memory_budget
    most_uncut = MOST_UNCUT_WEIGHT_WITH_AN_EXPORT if reads_an_export_whole else MOST_UNCUT_WEIGHT
    return bool(reading.stored) or weight_of(reading) > most_uncut


def start_hub_engine(reading: Reading, given: Given, settings: Settings, pool: BatchPool) -> Engine:
    """Starts the engine. The caller may still change a table in `given` until a query has read it."""
    formats, room = reading.sql_formats(), Room.of(settings, pool.workspace.path)
    names = [each.name for each in formats]
    answers = _cached_answers(reading, given, pool.cache) if pool.cache else None
    if not is_cut(reading, settings):
        tables = {number: batch.tables_of(position) for number, (batch, position) in enumerate(reading.parts)}
        exports = list(enumerate(reading.exports.values(), len(tables)))
        engine = start_engine(lambda _: tables, names, given, room, exports, answers)
        if weight_of(reading) > MOST_WEIGHT_IN_MEMORY:
            files = pool.temporary_batch()  # Only the engine refers to it, so its folder goes when that is closed.
            for relation in _LARGEST_FACTS:
                engine.save_with(relation, partial(_saved_if_room, files, relation, engine))
        return engine
    parts = numbered_parts(reading, settings, pool)
    give_segments_by_number(given, parts)
    shards = Shards(Resolver(parts, formats, given, settings, pool), given, SHARD_WEIGHT)
    engine = start_engine(shards.parts_in_window, names, given, room, answers=answers)
    # The rows of exports are among the parts now. They are attached for their whole records alone.
    numbers = (each.number for each in parts[len(reading.parts) :])
    attach_exports(engine, list(zip(numbers, reading.exports.values(), strict=False)))
    shards.provide(engine)
    return engine


def _saved_if_room(files: Batch, relation: str, engine: Engine, query: str) -> str | None:
    try:
        return saved_in(files.file_of(0, relation), engine, query)
    except OSError:
        return None


def give_segments_by_number(given: Given, parts: Sequence[NumberedPart]) -> None:
    """Rewrites `given.segments` to name each part by its stable number, and not by its position in the reading."""
    columns, segments = given["segments"]
    given["segments"] = (columns, [(parts[part].number, *rest) for part, *rest in segments])


def _cached_answers(reading: Reading, given: Given, cache: Cache) -> Answers | None:
    """The cached answers of queries on exactly these inputs, or None if some input may still be changing."""
    parts = [batch.parts[number] for batch, number in reading.parts]
    stamps = [*(source.stamp for source in reading.exports), *(each.shard.name for each in reading.stored)]
    is_settled = all(source.is_settled and not source.is_being_written for source in reading.sources)
    if not (is_settled and (parts or stamps)) or any(part.tables for part in parts):
        return None
    question = msgspec.msgpack.encode([release(), MOST_UNCUT_WEIGHT, parts, stamps, given])
    return Answers(cache.recall(question), partial(cache.remember, question))
