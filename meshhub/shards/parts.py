"""The parts of a reading, as shards know them: under numbers that a new file does not change.

A part is a block of parsed lines, a shard that a history has stored, or the rows of an export.
"""

import hashlib
import os
import zlib
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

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

LINE_TABLES = ("records", *(each.table for each in BY_KIND.values()))  # those whose rows no other row owns
_NUMBERS = 2**31  # a node's id is its part's number times 2**32, plus its own, in a signed 64 bits
_BYTES_A_ROW = 170  # the memory that resolving takes, for a row of any table of records


class NumberedPart(NamedTuple):
    """Parts with equal `identity` have equal rows. That of one which `is_lasting` also holds in a later run."""

    number: int
    identity: bytes
    is_lasting: bool
    rows: Mapping[str, int]  # by table
    held: tuple[Batch, int] | None = None  # a batch, and the part's position in it
    stored: StoredPart | None = None

    @property
    def weight(self) -> int:
        """The bytes of memory that resolving its rows takes."""
        return weight_of_rows(self.rows)

    @property
    def lines(self) -> int:
        """The records or spans among its rows."""
        return sum(self.rows.get(each, 0) for each in LINE_TABLES)


def weight_of(reading: Reading) -> int:
    """Of all but its exports."""
    parsed = (batch.parts[number].rows for batch, number in reading.parts)
    return sum(map(weight_of_rows, (*parsed, *(each.shard.rows for each in reading.stored))))


def weight_of_rows(rows: Mapping[str, int]) -> int:
    sizes = {each.table: each.bytes_a_row for each in BY_KIND.values()}
    return sum(sizes.get(table, _BYTES_A_ROW) * count for table, count in rows.items())


def numbered_parts(
    reading: Reading, settings: Settings, pool: BatchPool, more: Sequence[StoredPart] = ()
) -> list[NumberedPart]:
    """In the order of their places in segments, then `more`. A number is a hash of the identity, or the next free."""
    parsed = [_of_batch(batch, position, pool.may_use_again(batch)) for batch, position in reading.parts]
    exported = [_of_export(source, export, settings, pool) for source, export in reading.exports.items()]
    stored = [
        NumberedPart(0, each.shard.name.encode(), True, each.shard.rows, stored=each)
        for each in (*reading.stored, *more)
    ]
    numbered: dict[int, NumberedPart] = {}
    for part in (*stored, *parsed, *exported):  # what was worked out of a stored shard holds only under its number
        number = int.from_bytes(hashlib.blake2b(part.identity, digest_size=8).digest()) % _NUMBERS
        while number in numbered:
            number = (number + 1) % _NUMBERS
        numbered[number] = part._replace(number=number)
    parts = list(numbered.values())
    return parts[len(stored) :] + parts[: len(stored)]


def _of_batch(batch: Batch, position: int, is_lasting: bool) -> NumberedPart:
    part = batch.parts[position]
    traits = [position, part.stamps, part.findings, part.checksums] if is_lasting else os.urandom(16)
    identity = hashlib.blake2b(msgspec.msgpack.encode(traits), digest_size=16).digest()
    return NumberedPart(0, identity, is_lasting, part.rows, held=(batch, position))


def _of_export(source: Source, export: Export, settings: Settings, pool: BatchPool) -> NumberedPart:
    """Its flat tables are copied to Parquet once, since each shard has a DuckDB of its own, perhaps on a worker."""
    batch, part = pool.new_batch(), Part([source.stamp], [])
    engine = start_engine(lambda _: {}, (), {}, Room.of(settings, pool.workspace.path))
    try:
        attach_exports(engine, [(0, export)])
        for table in export.filled:
            [scan] = export_scans([(0, export)], table)
            with room_on_disk():
                part.rows[table] = write_parquet(
                    engine, f"select * exclude (part) from ({scan})", file := batch.file_of(0, table)
                )
            part.checksums[table] = checksum_of(file)
    finally:
        engine.close()
    batch.parts.append(part)
    return _of_batch(batch, 0, source.is_settled)


def checksum_of(file: str) -> int:
    checksum = 0
    with Path(file).open("rb") as stream:
        while content := stream.read(2**22):
            checksum = zlib.crc32(content, checksum)
    return checksum


def tables_of(parts: Sequence[NumberedPart], wanted: Collection[str] = TABLES) -> dict[int, PartTables]:
    """By number, the `wanted` tables of each part. Those of a history are checked, or downloaded, side by side."""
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
