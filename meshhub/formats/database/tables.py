"""Opens the tables of an export as plain data, and checks that they are as meshhub wrote them.

An edited export would give wrong figures, so it is refused. No view, macro or computed column in it is ever run. The
files are held open and read by descriptor, so a hub keeps seeing the same export even if another replaces it.
"""

import contextlib
import os
import weakref
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from meshhub.common.errors import InputError, UsageError, unreadable
from meshhub.formats.database.layout import Columns

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


class Store:
    """An export's open files. `path` is the database, or the `hub_info.parquet` of a folder."""

    def __init__(self, name: str, path: str, *, is_parquet: bool) -> None:
        self.name = name
        self.is_parquet = is_parquet
        self._catalog = f"export_{os.urandom(4).hex()}"
        self._handles: dict[str, int] = {}
        weakref.finalize(self, _close, self._handles)
        try:
            for file in Path(path).parent.glob("*.parquet") if is_parquet else [Path(path)]:
                self._handles[file.stem if is_parquet else ""] = os.open(file, os.O_RDONLY | os.O_NONBLOCK)
        except OSError as error:
            raise unreadable(name, error) from None

    def attach(self, connection: "DuckDBPyConnection") -> set[str]:
        """Attaches the export to the connection, and returns the names of its tables."""
        if self.is_parquet:
            return set(self._handles)
        with self.failures():
            connection.execute(f"attach '/dev/fd/{self._handles['']}' as {self._catalog} (type duckdb, read_only)")
        tables = (
            f"select table_name from duckdb_tables() where database_name = '{self._catalog}' and schema_name = 'main'"
        )
        return {name for (name,) in connection.execute(tables).fetchall()}

    def relation(self, table: str) -> str:
        """The SQL for a table in a FROM clause. `table` is not quoted, so it must be a name of meshhub's own."""
        if self.is_parquet:
            return f"read_parquet('/dev/fd/{self._handles[table]}')"
        return f"{self._catalog}.main.{table}"

    def columns(self, connection: "DuckDBPyConnection", table: str, wanted: Mapping[str, str]) -> Columns:
        """Returns the `wanted` columns that the table has. Refuses a column of another type, or a computed one."""
        if self.is_parquet:
            query = f"select column_name, column_type, null from (describe from {self.relation(table)})"
        else:
            query = f"select name, type, dflt_value from pragma_table_info('{self.relation(table)}')"
        found = {}
        for name, kind, expression in connection.execute(query).fetchall():
            if expression is not None:
                raise self.altered(f"{table}.{name} is computed")
            if name in wanted and kind != str(connection.type(wanted[name])):
                raise self.altered(f"{table}.{name} is {kind}, not {wanted[name].upper()}")
            found[name] = kind
        return {name: kind for name, kind in wanted.items() if name in found}

    def altered(self, problem: str) -> InputError:
        return InputError("hub.input-schema", f"{self.name}: is not as `meshhub export` wrote it: {problem}")

    @contextlib.contextmanager
    def failures(self) -> Iterator[None]:
        """Reports DuckDB's errors as a failure to read this export."""
        import duckdb

        try:
            yield
        except duckdb.InterruptException:
            raise KeyboardInterrupt from None
        except duckdb.OutOfMemoryException:
            raise UsageError("hub.out-of-memory", f"{self.name} needs more memory: raise --memory-limit") from None
        except duckdb.Error as error:
            raise unreadable(self.name, _reason(error)) from None


def _reason(error: Exception) -> str:
    said = str(error).partition("\n")[0]
    if "Conflicting lock" in said:
        return "another program has it open for writing; close that, or open it read-only there"
    if "(deleted)" in said:
        return "it was replaced while it was being read; run again"
    return f"it is damaged or cut off, or a newer DuckDB wrote it ({said.partition(': ')[2][:200]})"


def _close(handles: dict[str, int]) -> None:
    for handle in handles.values():
        os.close(handle)


def require(store: Store, connection: "DuckDBPyConnection", held: Collection[str], wanted: dict[str, Columns]) -> None:
    """Refuses the export unless it has each `wanted` table with its columns. `held` names the tables that it has."""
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
