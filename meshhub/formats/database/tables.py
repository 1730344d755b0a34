"""Opens the tables of an export as plain data. No view, macro or computed column in it is ever run.

The files are held open and read by descriptor, so a hub goes on seeing one export while another takes its place.
"""

import contextlib
import os
import weakref
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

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
        """Lets the connection read it, and gives the names of its tables."""
        if self.is_parquet:
            return set(self._handles)
        with self.failures():
            connection.execute(f"attach '/dev/fd/{self._handles['']}' as {self._catalog} (type duckdb, read_only)")
        tables = (
            f"select table_name from duckdb_tables() where database_name = '{self._catalog}' and schema_name = 'main'"
        )
        return {name for (name,) in connection.execute(tables).fetchall()}

    def relation(self, table: str) -> str:
        """What to select from, for one of the names that meshhub knows and `attach` gave."""
        if self.is_parquet:
            return f"read_parquet('/dev/fd/{self._handles[table]}')"
        return f"{self._catalog}.main.{table}"

    def columns(self, connection: "DuckDBPyConnection", table: str, wanted: Mapping[str, str]) -> Columns:
        """Those of the `wanted` columns that the table has. Refuses one of another type, or one that is computed."""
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
        """Blames DuckDB's failures on this export."""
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
