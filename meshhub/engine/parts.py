"""Defines the flat tables, from which all other SQL starts.

A part is the tables that one block of input was parsed into. It is held in memory, in Parquet files or in an export.
`loaded.<table>` is the rows of all the parts together.

`flat.<table>` adds what other formats derive by SQL, such as the executions made from spans. Each format among the
inputs adds the rows of `sql/sources/<format>/<table>.sql`, if that file exists. Columns are matched by name, and one
that a source lacks is null. A format that can fill in columns of the loaded rows does so in `completed_<table>.sql`,
which then takes the place of those rows. Formats that are not among the inputs are left out of the query altogether.

Node numbers are unique only within a part. Here the part's number is added in, so `node` becomes a `node_id` that is
unique in the hub.
"""

import functools
import glob
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from meshhub.common.sql_files import SQL_FOLDER
from meshhub.engine.connection import lazy_view, literal
from meshhub.engine.engine import Engine, path_of
from meshhub.engine.exports import Exports, export_scans
from meshhub.model.tables import ADDED_BY_SOURCES, TABLES

NODES_A_PART = 2**32

# One part's tables by name. Each is an Arrow table or the path of a Parquet file.
PartTables = Mapping[str, Any]
# Takes a table's name, and returns the parts by number. They may leave out their other tables.
Parts = Callable[[str], Mapping[int, PartTables]]


def provide_parts(engine: Engine, parts: Parts, exports: Exports, formats: Collection[str], schema: str) -> None:
    """Defines the flat tables in the engine. `formats` are the formats among the inputs that make rows by SQL.

    The parts' rows go into `schema`. If that is not `loaded`, the caller must define each `loaded.<table>`, as a
    selection of those rows.
    """
    for table in TABLES:
        engine.provide(f"{schema}.{table}", functools.partial(_build, engine, parts, exports, schema, table))
        loaded = _relations(formats, f"completed_{table}") or [f"loaded.{table}"]
        engine.provide_query(f"flat.{table}", with_rows_of_formats(loaded, formats, table))


def with_rows_of_formats(relations: Iterable[str], formats: Collection[str], name: str) -> str:
    """A query for the rows of `relations`, and those of `<format>.<name>` for each of `formats` that has that file."""
    return " union all by name ".join(f"select * from {each}" for each in (*relations, *_relations(formats, name)))


def _relations(formats: Collection[str], name: str) -> list[str]:
    relations = (f"{each}.{name}" for each in formats)
    return [each for each in relations if (SQL_FOLDER / f"{path_of(each)}.sql").is_file()]


def _build(engine: Engine, parts: Parts, exports: Exports, schema: str, table: str) -> None:
    with engine.connection() as connection:
        rows = _scan(connection, parts(table), exports, table, f"{table}_in_memory")
        connection.execute(lazy_view(f"{schema}.{table}", f"select {_columns(table)} from ({rows})"))


def _scan(connection: Any, parts: Mapping[int, PartTables], exports: Exports, table: str, name_in_memory: str) -> str:
    """A query for the table's rows in all the parts, with a column `part` that says where each row came from."""
    held = {number: tables[table] for number, tables in parts.items() if table in tables}
    files = {number: each for number, each in held.items() if isinstance(each, str)}
    in_memory: dict[Any, dict[int, Any]] = {}  # Grouped by schema, since text may be plain or a dictionary.
    for number in (each for each in held if each not in files):
        in_memory.setdefault(held[number].schema, {})[number] = held[number]
    scans = []
    if files:
        scan = scan_of(files.values())
        scans.append(f"select *, ({list(files)})[file_index::bigint + 1]::bigint as part from {scan}")
    for number, alike in enumerate(in_memory.values()):
        register_in(connection, "parts", f"{name_in_memory}_{number}", _numbered(alike))
        scans.append(f"from parts.{name_in_memory}_{number}")
    scans += export_scans(exports, table)
    nothing = ", ".join(f'null::{column.type} as "{name}"' for name, column in TABLES[table].items())
    return " union all ".join(scans) or f"select {nothing}, 0::bigint as part where false"


def scan_of(files: Iterable[str]) -> str:
    """SQL that reads exactly these Parquet files, even if a path looks like a glob or a Hive partition."""
    return f"read_parquet([{', '.join(literal(glob.escape(each)) for each in files)}], hive_partitioning = false)"


def register_in(connection: Any, schema: str, name: str, arrow: Any) -> None:
    """Makes an Arrow table a view in `schema`. DuckDB's `register` would put it where SHOW TABLES lists it."""
    connection.execute(f"use {schema}")
    try:
        connection.from_arrow(arrow).create_view(name)
    finally:
        connection.execute("use main")


def _columns(table: str) -> str:
    numbers = [name for name in TABLES[table] if name in ("node", "record_node", "parent_node")]
    ids = (f"part * {NODES_A_PART} + {name} as {name.removesuffix('_node')}_id" for name in numbers)
    unknown = (f"null::{kind} as {name}" for name, kind in ADDED_BY_SOURCES.get(table, {}).items())
    return f"* exclude ({', '.join(numbers)}), {', '.join([*ids, *unknown])}"


def _numbered(tables: dict[int, Any]) -> Any:
    import pyarrow as pa

    numbered = (each.append_column("part", pa.repeat(part, len(each))) for part, each in tables.items())
    return pa.concat_tables(numbered)
