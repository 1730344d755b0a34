"""Refuses an export that is not as meshhub wrote it, since reading one that was edited would give wrong figures."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from meshhub.common.errors import InputError
from meshhub.formats.database.layout import Columns
from meshhub.formats.database.tables import Store

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def require(store: Store, connection: "DuckDBPyConnection", held: Collection[str], wanted: dict[str, Columns]) -> None:
    for table, columns in wanted.items():
        if table not in held:
            raise store.altered(f"it has no table {table}")
        found = store.columns(connection, table, columns)
        if missing := [name for name in columns if name not in found]:
            raise store.altered(f"{table} has no column {missing[0]}")


def only_row(store: Store, connection: "DuckDBPyConnection", values: str, table: str) -> tuple[Any, ...]:
    rows = connection.execute(f"select {values} from {store.relation(table)} limit 2").fetchall()
    if len(rows) != 1:
        raise store.altered(f"{table} does not have one row")
    return rows[0]


def row_count(store: Store, connection: "DuckDBPyConnection", table: str) -> int:
    return int(only_row(store, connection, "count(*)", table)[0])


def refuse_newer(store: Store, what: str, version: int | None, known: int) -> None:
    if version is None or version > known:
        problem = f"has {what} version {version}, and this meshhub reads up to {known}: upgrade meshhub"
        raise InputError("hub.input-schema", f"{store.name}: {problem}")
