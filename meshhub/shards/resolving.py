"""The unit of work: the rows of one shard in, some of its relations out. Threads and a cluster only map this."""

import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from meshhub.engine.connection import Room, literal
from meshhub.engine.engine import Engine
from meshhub.engine.parts import PartTables
from meshhub.engine.startup import start_engine
from meshhub.formats.contract import Given
from meshhub.ingest.batch import part_file
from meshhub.shards.plan import Shard
from meshhub.shards.rows import provide_own_rows


class Job(NamedTuple):
    shard: Shard
    parts: Mapping[int, PartTables]
    formats: Sequence[str]
    given: Given
    room: Room
    wanted: Mapping[Path, Sequence[str]]  # by folder, the relations to write there


def resolve(job: Job) -> dict[str, int]:
    """Writes each wanted relation as Parquet, and gives its checksum. Raises `OSError` if a folder does not take it."""
    engine = start_engine(lambda: job.parts, job.formats, job.given, job.room, schema_of_parts="parts")
    provide_own_rows(engine, job.shard)
    try:
        return {
            relation: _write(engine, relation, part_file(folder, 0, relation))
            for folder, relations in job.wanted.items()
            for relation in relations
        }
    finally:
        engine.close()


def _write(engine: Engine, relation: str, file: str) -> int:
    import duckdb

    query = f"from {relation}"
    with engine.connection(query) as connection:
        try:
            connection.execute(f"copy ({query}) to {literal(file)} (format parquet, compression uncompressed, parquet_version v2, write_bloom_filter false, dictionary_size_limit 4000)")
        except duckdb.IOException as error:
            if file not in str(error):
                raise
            raise OSError(str(error).rpartition(": ")[2]) from None
    return zlib.crc32(Path(file).read_bytes())
