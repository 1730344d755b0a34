"""Writes the flat tables of one shard as a history stores them. `ingest` runs one such job for each new shard.

The rows of all the shard's parts become one part. Extra copies of a record or span are left out, and so are the
requests that are older than `--keep` allows.
"""

import contextlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from meshhub.engine.connection import Room
from meshhub.engine.engine import Engine
from meshhub.engine.parts import PartTables
from meshhub.engine.startup import start_engine
from meshhub.formats.contract import Given
from meshhub.formats.database.layout import PLACE_IN_FILE
from meshhub.formats.registry import SQL_FORMATS
from meshhub.model.tables import TABLES
from meshhub.shards.plan import Shard, provide_keys
from meshhub.shards.resolving import provide_own_rows
from meshhub.shards.writing import write_parquet

_IDS = {"node": "node_id", "record_node": "record_id", "parent_node": "parent_id"}
_KEPT = "from shards.placed_lines anti join shards.expired_lines using (node_id)"
_EXPIRED = "from shards.placed_lines semi join shards.expired_lines using (node_id)"


class StoringJob(NamedTuple):
    """All that a thread or a worker needs to store one shard.

    The table `segments` in `given` must number the files as the history does, and not as this run's reading does.
    """

    shard: Shard
    parts: Mapping[int, PartTables]
    stored_parts: Collection[int]  # The numbers of the parts that the history held before this run.
    formats: Sequence[str]
    given: Given
    room: Room
    cut_off: datetime | None
    erases: bool  # Whether `[attributes] drop` names anything to erase from the rows.
    folder: Path


class WrittenTables(NamedTuple):
    """The Parquet file and the row count of each table. Piece `n` of the rows came from file `file_numbers[n]`."""

    files: dict[str, str]
    counts: dict[str, int]
    file_numbers: list[int]
    times: dict[str, int]  # The four times of a `StoredShard`, by the names of its fields.


class StoringOutcome(NamedTuple):
    """What was written, or None if every request was too old.

    `dropped` counts the expired requests that the history held before, and `left_out` those that came with this run.
    """

    kept: WrittenTables | None
    dropped: int = 0
    left_out: int = 0


def store(job: StoringJob) -> StoringOutcome:
    """Writes the rows to keep, and counts the expired requests. Raises `OSError` if a file cannot be written."""
    if not job.cut_off:
        return StoringOutcome(_write(job, "kept", "from shards.placed_lines"))
    kept, expired = _write(job, "kept", _KEPT), _requests_in(job, _write(job, "expired", _EXPIRED))
    held = sorted(job.stored_parts)
    if not (expired and held) or len(held) == len(job.parts):
        return StoringOutcome(kept, expired, 0) if held else StoringOutcome(kept, 0, expired)
    dropped = _requests_in(job, _write(job, "dropped", f"{_EXPIRED} where node_id >> 32 in {held}"))
    return StoringOutcome(kept, dropped, max(0, expired - dropped))


@contextlib.contextmanager
def _engine_of(job: StoringJob) -> Iterator[Engine]:
    """An engine over the shard's rows. It is given no formats, so it derives no executions from spans."""
    given = job.given | {"cut_off": ({"cut_off": "timestamptz"}, [(job.cut_off,)])}
    with contextlib.closing(start_engine(lambda _: job.parts, (), given, job.room, schema_of_parts="parts")) as engine:
        provide_own_rows(engine, job.shard)
        provide_keys(engine, job.formats)
        yield engine


def _write(job: StoringJob, name: str, lines: str) -> WrittenTables | None:
    """Writes the records and spans that the query `lines` selects. Returns None if it selects none."""
    with _engine_of(job) as engine:
        engine.provide_query("shards.chosen_lines", lines)
        [times] = engine.dicts("shards/chosen_summary")
        if not (file_numbers := times.pop("file_numbers")):
            return None
        files = {
            table: f"{job.folder}/{name}.{table}.parquet"
            for table in TABLES
            if any(table in each for each in job.parts.values())
        }
        counts = {
            table: write_parquet(engine, _rows_of(table, job), file, is_for_history=True)
            for table, file in files.items()
        }
    filled = [table for table, count in counts.items() if count]
    return WrittenTables(
        {each: files[each] for each in filled}, {each: counts[each] for each in filled}, file_numbers, times
    )


def _rows_of(table: str, job: StoringJob) -> str:
    """A query for a table's rows, renumbered as one part. Byte offsets are null, since the files are not kept."""
    changed = {name: f"flat.{id_} + placed.shift" for name, id_ in _IDS.items()}
    changed |= {"piece": "placed.piece", "line": "placed.line"} | dict.fromkeys(PLACE_IN_FILE, "null")
    values = (
        f'({changed.get(name, f"flat.{name}")})::{column.type} as "{name}"' for name, column in TABLES[table].items()
    )
    erasing = (f"{each.name}.{table}_to_store" for each in SQL_FORMATS if job.erases and each.table == table)
    rows = next(erasing, f"loaded.{table}")
    return f"select {', '.join(values)} from {rows} as flat inner join shards.renumbered as placed using (node_id)"


def _requests_in(job: StoringJob, rows: WrittenTables | None) -> int:
    """Counts the requests in tables that were just written."""
    if not rows:
        return 0
    segments = (job.given["segments"][0], [(0, piece, piece, 0) for piece in range(len(rows.file_numbers))])
    engine = start_engine(lambda _: {0: rows.files}, job.formats, job.given | {"segments": segments}, job.room)
    with contextlib.closing(engine):
        engine.provide_query("shards.own_spend", "select *, 0 as shard from marts.own_spend")
        return sum(each["requests"] for each in engine.dicts("shards/counts"))
