"""Resolves one shard: runs the SQL on its rows in a DuckDB of its own, and writes the wanted relations as Parquet.

A thread and a Dask worker run the same function.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from meshhub.common.fingerprint import checksum_of
from meshhub.engine.connection import Room
from meshhub.engine.engine import Engine
from meshhub.engine.parts import PartTables, scan_of
from meshhub.engine.startup import start_engine
from meshhub.formats.contract import Given
from meshhub.ingest.batch import part_file
from meshhub.model.tables import TABLES, start_column
from meshhub.shards.plan import Shard, provide_keys
from meshhub.shards.writing import saved_in

# The rows of these tables have no time, so they follow their executions. They are few, so they are selected only once.
_BY_OWNER = {
    "children": "from parts.children semi join loaded.records as own on children.record_id = own.node_id",
    "pauses": "from parts.pauses semi join loaded.records as own on pauses.record_id = own.node_id",
    "errors": """from parts.errors
        semi join (select node_id from loaded.records union all select node_id from loaded.children) using (node_id)""",
}


class Job(NamedTuple):
    shard: Shard
    parts: Mapping[int, PartTables]
    formats: Sequence[str]
    given: Given
    room: Room
    known: Mapping[str, str]  # by relation, the file that has it from an earlier job
    wanted: Mapping[Path, Sequence[str]]  # by folder, the relations to write there
    is_for_history: bool = False


def resolve(job: Job) -> dict[str, int]:
    """Writes each wanted relation as Parquet, and gives its checksum. Raises `OSError` if a folder does not take it.

    A wanted relation goes straight to its file, and later steps read it from there. Any other table is dropped as soon
    as no later step reads it. Together these halve the memory that a shard takes.
    """
    files = {each: part_file(folder, 0, each) for folder, relations in job.wanted.items() for each in relations}
    engine = start_engine(lambda _: job.parts, job.formats, job.given, job.room, schema_of_parts="parts")
    provide_own_rows(engine, job.shard)
    provide_keys(engine, job.formats)
    for relation, file in job.known.items():
        engine.provide_query(relation, f"from {scan_of([file])}")
    for relation, file in files.items():
        engine.save_with(relation, partial(saved_in, file, engine, is_for_history=job.is_for_history))
    steps = [each for each in _in_order(engine, files, set()) if each in files or engine.is_table(each)]
    last_readers = {table: step for step in steps for table in _read_by(engine, step, {*steps}) if table not in files}
    try:
        for step in steps:
            with engine.connection(f"from {step}") as connection:
                for table in (each for each, reader in last_readers.items() if reader == step):
                    connection.execute(f"drop table {table}")
    finally:
        engine.close()
    return {relation: checksum_of(file) for relation, file in files.items()}


def _in_order(engine: Engine, relations: Iterable[str], seen: set[str]) -> Iterator[str]:
    """Yields each relation once, after all the relations that it reads."""
    for relation in relations:
        if relation not in seen:
            seen.add(relation)
            yield from _in_order(engine, engine.named_by(relation), seen)
            yield relation


def _read_by(engine: Engine, relation: str, steps: set[str]) -> set[str]:
    """The steps whose rows `relation` reads, directly or through views."""
    named = set(engine.named_by(relation))
    return (named & steps).union(*(_read_by(engine, each, steps) for each in named - steps))


def provide_own_rows(engine: Engine, shard: Shard) -> None:
    """Defines each `loaded.<table>` as this shard's rows alone, since its parts also hold rows of other shards."""
    engine.provide_rows("added_lines", {"line_id": "bigint"}, lambda: zip(shard.moved_lines("added")))
    engine.provide_rows("removed_lines", {"line_id": "bigint"}, lambda: zip(shard.moved_lines("removed")))
    for table in TABLES:
        if table in _BY_OWNER:
            engine.provide_query(f"loaded.{table}", _BY_OWNER[table], is_materialized=True)
        else:
            _provide_by_time(engine, shard, table)


def _provide_by_time(engine: Engine, shard: Shard, table: str) -> None:
    """Selects one table's rows by their start, which lets DuckDB skip most of the row groups of other periods.

    The few rows that were added from later periods are looked up once and kept in a table.
    """
    start, owner = start_column(table), "record_id" if "record_node" in TABLES[table] else "node_id"
    since, until = (f"make_timestamptz({each})" for each in (shard.first_us, shard.until_us))
    query = f"from parts.{table} "
    if any(each.removed for each in shard.parts.values()):
        query += f"anti join given.removed_lines on {owner} = line_id "
    query += f"where {start} >= {since} and {start} < {until}"
    if any(each.added for each in shard.parts.values()):
        late = f"from parts.{table} semi join given.added_lines on {owner} = line_id where {start} >= {until}"
        engine.provide_query(f"shards.added_{table}", late, is_materialized=True)
        query += f" union all select * from shards.added_{table}"
    engine.provide_query(f"loaded.{table}", query)
