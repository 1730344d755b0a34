"""Takes the rows of one shard out of a part."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from meshhub.engine.parts import PartTables
from meshhub.model.tables import RECORD_TABLES, REPETITIVE
from meshhub.shards.plan import Exceptions, Shard


def rows_of_shard(shard: Shard, exceptions: Exceptions, tables: PartTables) -> PartTables:
    """A part has one table of lines: spans, or records, and then its other tables have what those records hold."""
    if exceptions.is_whole_part:
        return tables
    name = next(each for each in tables if each == "records" or each not in RECORD_TABLES)
    lines = _read(tables[name])
    started_us = lines["started_at"].cast(pa.int64())
    is_in_period = pc.and_(pc.greater_equal(started_us, shard.since_us), pc.less(started_us, shard.until_us))
    exceptional = pa.array(exceptions.added + exceptions.removed, pa.int64())
    kept = {name: lines.filter(pc.xor(is_in_period, pc.is_in(lines["node"], exceptional)))}
    nodes = kept[name]["node"].chunks
    for held in (each for each in RECORD_TABLES if each in tables and each != name):
        rows = _read(tables[held])
        owners = rows["record_node" if "record_node" in rows.column_names else "node"]
        kept[held] = rows.filter(pc.is_in(owners, pa.chunked_array(nodes, pa.int64())))
        if held == "children":  # which come before the errors, and may have some
            nodes += kept[held]["node"].chunks
    return kept


def _read(table: Any) -> pa.Table:
    if not isinstance(table, str):
        return table
    about = pq.read_metadata(table)
    repetitive = [name for name in about.schema.names if name in REPETITIVE]
    with pq.ParquetFile(table, metadata=about, read_dictionary=repetitive, memory_map=True) as file:
        return file.read(use_threads=False)
