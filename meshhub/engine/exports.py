"""Lets the engine read the exports among the inputs. Each counts as one more part, numbered after those of files."""

import contextlib
import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from meshhub.common.sql_files import sql_text
from meshhub.engine.engine import Engine
from meshhub.formats.database.exports import RAW_COLUMNS, Export, read_through
from meshhub.formats.database.layout import PREFIX
from meshhub.model.tables import TABLES

Exports = Sequence[tuple[int, Export]]  # Each export comes with its part number.


def attach_exports(engine: Engine, exports: Exports) -> None:
    """Attaches the exports now and not on first use, because a newer export may soon replace one at its path."""
    if exports:
        engine.diagnose_failures = functools.partial(_naming_damaged_export, [export for _, export in exports])
    for _, export in exports:
        if not export.store.is_parquet:
            with engine.connection() as connection:
                export.store.attach(connection)

    def create_raw_records() -> None:
        kept = [(part, each.store) for part, each in exports if "raw_records" in each.tables]
        scans = [
            f"select {', '.join(RAW_COLUMNS)}, {part} from {store.relation('raw_records')}" for part, store in kept
        ]
        nothing = ", ".join(f"null::{kind} as {name}" for name, kind in (RAW_COLUMNS | {"part": "bigint"}).items())
        rows = " union all ".join([f"select {nothing} where false", *scans])
        with engine.connection() as connection:
            connection.execute(f"create view database.raw_records as {rows}")

    engine.provide("database.raw_records", create_raw_records)


@contextlib.contextmanager
def _naming_damaged_export(exports: Sequence[Export]) -> Iterator[None]:
    """If a query fails, reads each export in full to find a damaged one, since DuckDB does not name the file."""
    import duckdb

    try:
        yield
    except duckdb.Error as error:
        if not isinstance(error, duckdb.BinderException | duckdb.CatalogException | duckdb.ParserException):
            for export in exports:
                read_through(export)
        raise


def export_scans(exports: Exports, table: str) -> Iterator[str]:
    """Yields a query for the table's rows in each export that has any. A column that an export lacks is null."""
    for part, export in exports:
        if kept := export.filled.get(table):
            values = (
                f'"{name}"' if name in kept else f'null::{column.type} as "{name}"'
                for name, column in TABLES[table].items()
            )
            yield f"select {', '.join(values)}, {part}::bigint as part from {export.flat.relation(PREFIX + table)}"


def kept_line(engine: Engine, record: Mapping[str, Any]) -> str | None:
    """The original JSON line of a record, if its export has it. This bypasses the cache, since it is users' data."""
    query = sql_text("sources/database/kept_line")
    key = {name: record[name] for name in ("node_id", "application", "tenant_id", "execution_id")}
    with engine.connection(query) as connection:
        found = connection.execute(query, key).fetchone()
    return found[0] if found else None
