"""Sets up the engine for one reading: its flat tables, the rows given from Python, and the answers already cached."""

import os
from functools import partial

import msgspec

from meshhub.common.fingerprint import release
from meshhub.common.settings import Settings
from meshhub.engine.answers import Answers
from meshhub.engine.connection import connect
from meshhub.engine.engine import Engine
from meshhub.engine.exports import attach_exports
from meshhub.engine.parts import provide_parts
from meshhub.engine.thrift import Thrift
from meshhub.formats.contract import Given
from meshhub.formats.registry import BY_KIND, SQL_FORMATS
from meshhub.ingest.batch_pool import BatchPool
from meshhub.ingest.cache import Cache
from meshhub.ingest.reading import Reading

_DUCKDB_SHARE = 0.7  # of --memory-limit; the rest is for Python and for what DuckDB does not count
# The stages hold 900 bytes a record, and most are not read again. Past these sizes they spill.
_BYTES_A_RECORD, _BYTES_A_THREAD = 650, 150 * 10**6


def start_engine(reading: Reading, given: Given, settings: Settings, pool: BatchPool) -> Engine:
    memory_bytes = settings.memory_budget and int(settings.memory_budget * _DUCKDB_SHARE)
    spill_folder = pool.workspace.path / f"spill-{os.urandom(6).hex()}"
    answers = _cached_answers(reading, given, pool.cache) if pool.cache else None
    engine = Engine(partial(connect, spill_folder, settings.thread_count, memory_bytes), answers)
    formats, sizes = reading.sql_formats(), {kind: each.bytes_a_row for kind, each in BY_KIND.items()}
    wished = sum(sizes.get(file.kind, _BYTES_A_RECORD) * file.count for file in reading.files)
    least = settings.thread_count * _BYTES_A_THREAD
    if wished > least or formats:
        engine.thrift = Thrift(max(wished, least), memory_bytes)
    exports = list(enumerate(reading.exports.values(), len(reading.parts)))
    attach_exports(engine, exports)
    provide_parts(engine, reading.parts, exports, [each.name for each in formats])
    provide_given(engine, given)
    for each in SQL_FORMATS:
        each.provide(engine)
    return engine


def provide_given(engine: Engine, given: Given) -> None:
    for name, (columns, rows) in given.items():
        engine.provide_rows(name, columns, partial(list, rows))


def _cached_answers(reading: Reading, given: Given, cache: Cache) -> Answers | None:
    """Kept under everything that decides them. `None` if a part is not one that the cache vouches for."""
    parts = [batch.parts[number] for batch, number in reading.parts]
    stamps = [source.stamp for source in reading.exports]
    is_settled = all(source.is_settled and not source.is_being_written for source in reading.sources)
    if not (is_settled and (parts or stamps)) or any(part.tables for part in parts):
        return None
    question = msgspec.msgpack.encode([release(), parts, stamps, given])
    return Answers(cache.recall(question), partial(cache.remember, question))
