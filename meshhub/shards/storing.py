"""The unit of work of `ingest`: the rows of one shard in, and the flat tables that a history stores of it out.

They are written as one part, without extra copies and without the requests that are too old to keep.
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
from meshhub.shards.rows import provide_own_rows
from meshhub.shards.writing import write_parquet

_IDS = {"node": "node_id", "record_node": "record_id", "parent_node": "parent_id"}
_KEPT = "from shards.placed_lines anti join shards.expired_lines using (node_id)"
_EXPIRED = "from shards.placed_lines semi join shards.expired_lines using (node_id)"


class StoringJob(NamedTuple):
    """The `segments` in `given` have the history's own numbers of files."""

    shard: Shard
    parts: Mapping[int, PartTables]
    stored_parts: Collection[int]  # those that the history held before this run
    formats: Sequence[str]
    given: Given
    room: Room
    cut_off: datetime | None
    erases: bool  # whether `drop` names any attribute
    folder: Path


class Rows(NamedTuple):
    """Flat tables that were written. Their pieces are the files of `file_numbers`."""

    files: dict[str, str]
    counts: dict[str, int]
    file_numbers: list[int]
    times: dict[str, int]  # as in a `StoredShard`


class Stored(NamedTuple):
    """`kept` is `None` if nothing is. Of the requests that were too old, the history had held `dropped`."""

    kept: Rows | None
    dropped: int = 0
    left_out: int = 0


def store(job: StoringJob) -> Stored:
    """Raises `OSError` if the folder does not take a file."""
    if not job.cut_off:
        return Stored(_write(job, "kept", "from shards.placed_lines"))
    kept, expired = _write(job, "kept", _KEPT), _requests_in(job, _write(job, "expired", _EXPIRED))
    held = sorted(job.stored_parts)
    if not (expired and held) or len(held) == len(job.parts):
        return Stored(kept, expired, 0) if held else Stored(kept, 0, expired)
    dropped = _requests_in(job, _write(job, "dropped", f"{_EXPIRED} where node_id >> 32 in {held}"))
    return Stored(kept, dropped, max(0, expired - dropped))


@contextlib.contextmanager
def _engine_of(job: StoringJob) -> Iterator[Engine]:
    """It is told of no format, so that its `flat` tables are the loaded rows alone, which are what is stored."""
    given = job.given | {"cut_off": ({"cut_off": "timestamptz"}, [(job.cut_off,)])}
    with contextlib.closing(start_engine(lambda _: job.parts, (), given, job.room, schema_of_parts="parts")) as engine:
        provide_own_rows(engine, job.shard)
        provide_keys(engine, job.formats)
        yield engine


def _write(job: StoringJob, name: str, lines: str) -> Rows | None:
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
            table: write_parquet(engine, _rows_of(table, job), file, is_to_last=True) for table, file in files.items()
        }
    filled = [table for table, count in counts.items() if count]
    return Rows({each: files[each] for each in filled}, {each: counts[each] for each in filled}, file_numbers, times)


def _rows_of(table: str, job: StoringJob) -> str:
    """A query with the columns of any other part. Those that say where a line lay in its file are null."""
    changed = {name: f"flat.{id_} + placed.shift" for name, id_ in _IDS.items()}
    changed |= {"piece": "placed.piece", "line": "placed.line"} | dict.fromkeys(PLACE_IN_FILE, "null")
    values = (
        f'({changed.get(name, f"flat.{name}")})::{column.type} as "{name}"' for name, column in TABLES[table].items()
    )
    erasing = (f"{each.name}.{table}_to_store" for each in SQL_FORMATS if job.erases and each.table == table)
    rows = next(erasing, f"loaded.{table}")
    return f"select {', '.join(values)} from {rows} as flat inner join shards.renumbered as placed using (node_id)"


def _requests_in(job: StoringJob, rows: Rows | None) -> int:
    if not rows:
        return 0
    segments = (job.given["segments"][0], [(0, piece, piece, 0) for piece in range(len(rows.file_numbers))])
    engine = start_engine(lambda _: {0: rows.files}, job.formats, job.given | {"segments": segments}, job.room)
    with contextlib.closing(engine):
        engine.provide_query("shards.own_spend", "select *, 0 as shard from marts.own_spend")
        return sum(each["requests"] for each in engine.dicts("shards/counts"))
