"""Gives each part of a reading a weight, and a number that stays the same when other files are added.

A part is a block of parsed lines, a shard that a history has stored, or the rows of an export. Its number goes into the
id of each of its rows, so a stable number keeps a shard's cached results valid.
"""

import contextlib
import hashlib
import os
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import msgspec

from meshhub.common.fingerprint import checksum_of, release
from meshhub.common.settings import Settings
from meshhub.engine.connection import Room
from meshhub.engine.exports import attach_exports, export_scans
from meshhub.engine.parts import PartTables
from meshhub.engine.startup import start_engine
from meshhub.formats.database.exports import Export
from meshhub.formats.registry import BY_KIND
from meshhub.ingest.batch import Batch, Part
from meshhub.ingest.batch_pool import BatchPool, room_on_disk
from meshhub.ingest.reading import Reading, StoredPart
from meshhub.ingest.sources import Source
from meshhub.model.tables import TABLES
from meshhub.shards.writing import write_parquet

# The tables that have one row for each record or span. The rows of all other tables belong to one of these.
_MAIN_TABLES = ("records", *(each.table for each in BY_KIND.values()))
_NUMBERS = 2**31  # A row's id is its part's number times 2**32 plus its own number, and must fit a signed 64 bits.
_BYTES_A_ROW = 170  # The memory that resolving takes for one row of any table of records.
# An export is copied in small row groups, so that a shard can skip most rows of other periods.
_ROWS_A_GROUP = 16_384
# DuckDB keeps every block that it has read of a database, until it reaches its limit.
_COPYING_BYTES_A_THREAD = 250 * 10**6


class NumberedPart(NamedTuple):
    """A part with its number. Its rows are either `held` in a batch or `stored` in a history.

    Two parts with the same `identity` have the same rows. A part `is_cacheable` if a later run will give it the same
    identity, so that results made from it can be found again.
    """

    number: int
    identity: bytes
    is_cacheable: bool
    rows: Mapping[str, int]  # The number of rows in each table.
    held: tuple[Batch, int] | None = None  # The batch, and the part's position in it.
    stored: StoredPart | None = None

    @property
    def weight(self) -> int:
        """The bytes of memory that resolving its rows takes."""
        return weight_of_rows(self.rows)

    @property
    def records_and_spans(self) -> int:
        return sum(self.rows.get(each, 0) for each in _MAIN_TABLES)


def weight_of(reading: Reading) -> int:
    """The bytes of memory that resolving the whole reading at once would take."""
    parsed = (batch.parts[number].rows for batch, number in reading.parts)
    exported = (each.rows for each in reading.exports.values())
    return sum(map(weight_of_rows, (*parsed, *exported, *(each.shard.rows for each in reading.stored))))


def weight_of_rows(rows: Mapping[str, int]) -> int:
    sizes = {each.table: each.bytes_a_row for each in BY_KIND.values()}
    return sum(sizes.get(table, _BYTES_A_ROW) * count for table, count in rows.items())


def numbered_parts(
    reading: Reading, settings: Settings, pool: BatchPool, more: Sequence[StoredPart] = ()
) -> list[NumberedPart]:
    """Numbers the reading's parts and `more`. A number is a hash of the part's identity, or the next free one.

    The result is in the order in which `Segment.part` counts: parsed blocks, exports, stored shards, and then `more`.
    """
    parsed = [_of_batch(batch, position, pool.may_use_again(batch)) for batch, position in reading.parts]
    exported = [_of_export(source, export, settings, pool) for source, export in reading.exports.items()]
    stored = [
        NumberedPart(0, each.shard.name.encode(), True, each.shard.rows, stored=each)
        for each in (*reading.stored, *more)
    ]
    numbered: dict[int, NumberedPart] = {}
    # Stored shards go first so that they win any collision, since the ids in their stored kits contain their numbers.
    for part in (*stored, *parsed, *exported):
        number = int.from_bytes(hashlib.blake2b(part.identity, digest_size=8).digest()) % _NUMBERS
        while number in numbered:
            number = (number + 1) % _NUMBERS
        numbered[number] = part._replace(number=number)
    parts = list(numbered.values())
    return parts[len(stored) :] + parts[: len(stored)]


def _of_batch(batch: Batch, position: int, is_cacheable: bool) -> NumberedPart:
    part = batch.parts[position]
    traits = [position, part.stamps, part.findings, part.checksums] if is_cacheable else os.urandom(16)
    identity = hashlib.blake2b(msgspec.msgpack.encode(traits), digest_size=16).digest()
    return NumberedPart(0, identity, is_cacheable, part.rows, held=(batch, position))


def _of_export(source: Source, export: Export, settings: Settings, pool: BatchPool) -> NumberedPart:
    """An export's flat tables as Parquet files, which each shard's own DuckDB can read, even on a worker.

    The copy is cached, as the parts of a parsed file are. If the cache's disk is full, it goes to temporary files.
    """
    key = f"export {release().hex()} {source.stamp} {source.size}"
    if source.is_settled and (batch := pool.derived([key]).get(key)):
        return _of_batch(batch, 0, is_cacheable=True)
    room = Room.of(settings, pool.workspace.path)
    try:
        batch = _copied(export, key, pool.new_batch(), room)
    except OSError:
        with room_on_disk():
            batch = _copied(export, key, pool.temporary_batch(), room)
    if source.is_settled:
        pool.keep_derived(key, batch)
    return _of_batch(batch, 0, source.is_settled)


def _copied(export: Export, key: str, batch: Batch, room: Room) -> Batch:
    """Writes the export's flat tables into the empty `batch`, as its one part."""
    part = Part([key], [], rows=export.rows)
    room = room._replace(memory_bytes=room.memory_bytes or _COPYING_BYTES_A_THREAD * room.threads)
    with contextlib.closing(start_engine(lambda _: {}, (), {}, room)) as engine:
        attach_exports(engine, [(0, export)])
        with engine.connection() as connection:
            # Keeping the order across threads nearly doubles the time. Neighbouring rows stay together without it.
            connection.execute("set preserve_insertion_order = false")
        for table in export.filled:
            [scan] = export_scans([(0, export)], table)
            file = batch.file_of(0, table)
            write_parquet(engine, f"select * exclude (part) from ({scan})", file, rows_a_group=_ROWS_A_GROUP)
            part.checksums[table] = checksum_of(file)
    batch.parts.append(part)
    return batch


def tables_of(parts: Sequence[NumberedPart], wanted: Collection[str] = TABLES) -> dict[int, PartTables]:
    """Returns each part's tables, by the part's number.

    Of a history, only the `wanted` tables are returned. Their files are first checked or downloaded, many at a time.
    """
    tables: dict[int, PartTables] = {}
    stored = [each.stored for each in parts if each.stored]
    for history in dict.fromkeys(each.history for each in stored):
        shards = (each.shard for each in stored if each.history is history)
        history.paths_of(file for each in shards for name, file in each.tables.items() if name in wanted)
    for part in parts:
        if part.stored:
            files = {name: file for name, file in part.stored.shard.tables.items() if name in wanted}
            tables[part.number] = dict(zip(files, part.stored.history.paths_of(files.values()), strict=True))
        elif part.held:
            tables[part.number] = part.held[0].tables_of(part.held[1])
    return tables
