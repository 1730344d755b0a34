"""A memory limit that nobody asked for. It makes DuckDB spill idle tables, and gives way before it fails a query."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Result = TypeVar("Result")


class Thrift:
    """Without `wished_bytes`, or where the real limit is no higher, it does nothing."""

    def __init__(self, wished_bytes: int | None = None, limit_bytes: int | None = None) -> None:
        self._wished_bytes = None if wished_bytes and limit_bytes and limit_bytes <= wished_bytes else wished_bytes
        self._undoing = f"set memory_limit = '{limit_bytes}B'" if limit_bytes else "reset memory_limit"

    def begin(self, connection: "DuckDBPyConnection") -> None:
        if self._wished_bytes:
            connection.execute(f"set memory_limit = '{self._wished_bytes}B'")

    def end(self, connection: "DuckDBPyConnection") -> None:
        if self._wished_bytes:
            connection.execute(self._undoing)
            self._wished_bytes = None

    def run(self, connection: "DuckDBPyConnection", query: Callable[[], Result]) -> Result:
        """Runs it again under the real limit if it finds no room, in memory or to spill."""
        import duckdb

        if not self._wished_bytes:
            return query()
        try:
            return query()
        except (duckdb.OutOfMemoryException, duckdb.IOException):
            self.end(connection)
            return query()
