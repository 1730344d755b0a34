"""Puts the flat tables under the names `flat.*`, whether they are in memory or in Parquet files.

Node numbers count within a block. Here they become ids that are distinct in the hub: `node` turns into `node_id`.
"""

import functools
import glob
from collections.abc import Sequence
from typing import Any

from meshhub.engine.connection import literal
from meshhub.engine.engine import Engine
from meshhub.ingest.batch import Batch
from meshhub.model.tables import TABLES

_NODES_A_PART = 2**32


def provide_parts(engine: Engine, parts: Sequence[tuple[Batch, int]]) -> None:
    for table in TABLES:
        engine.provide(f"flat.{table}", functools.partial(_build, engine, parts, table))


def _build(engine: Engine, parts: Sequence[tuple[Batch, int]], table: str) -> None:
    files: dict[int, str] = {}
    in_memory: dict[int, Any] = {}
    for part_number, (batch, number) in enumerate(parts):
        if table in batch.parts[number].checksums:
            files[part_number] = batch.file_of(number, table)
        elif table in batch.parts[number].tables:
            in_memory[part_number] = batch.parts[number].tables[table]
    scans = []
    with engine.connection() as connection:
        if files:
            paths = ", ".join(literal(glob.escape(file)) for file in files.values())
            scan = f"read_parquet([{paths}], hive_partitioning = false)"
            scans.append(f"select *, ({list(files)})[file_index::bigint + 1]::bigint as part from {scan}")
        if in_memory:
            register_in(connection, "parts", f"{table}_in_memory", _numbered(in_memory))
            scans.append(f"from parts.{table}_in_memory")
        nothing = ", ".join(f'null::{column.type} as "{name}"' for name, column in TABLES[table].items())
        rows = " union all ".join(scans) or f"select {nothing}, 0::bigint as part where false"
        connection.execute(f"create view flat.{table} as select {_columns(table)} from ({rows})")


def register_in(connection: Any, schema: str, name: str, arrow: Any) -> None:
    """DuckDB's own `register` makes a temporary view, which a user's SHOW TABLES would list."""
    connection.execute(f"use {schema}")
    try:
        connection.from_arrow(arrow).create_view(name)
    finally:
        connection.execute("use main")


def _columns(table: str) -> str:
    numbers = [name for name in TABLES[table] if name in ("node", "record_node", "parent_node")]
    ids = (f"part * {_NODES_A_PART} + {name} as {name.removesuffix('_node')}_id" for name in numbers)
    return f"* exclude ({', '.join(numbers)}), {', '.join(ids)}"


def _numbered(tables: dict[int, Any]) -> Any:
    import pyarrow as pa

    return pa.concat_tables(each.append_column("part", pa.repeat(part, len(each))) for part, each in tables.items())
