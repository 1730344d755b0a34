"""Lets one query read the DataFrames and Arrow tables that were handed to it, and no other Python variable."""

from collections.abc import Mapping
from typing import Any

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from meshhub.common.errors import UsageError

_TABLES = "select lower(table_name) from information_schema.tables where table_schema = 'main'"
_MARKS_OF_A_TABLE = ("__arrow_c_stream__", "collect_schema", "scanner")  # the last two: a LazyFrame, an Arrow dataset


def query_with(connection: DuckDBPyConnection, query: str, values: Any, frames: Mapping[str, Any]) -> DuckDBPyRelation:
    """The relation holds on to its frames, so a later query that gives their names to others does not change it."""
    taken = {name for (name,) in connection.execute(_TABLES).fetchall()}
    for name, frame in frames.items():
        if not any(hasattr(type(frame), mark) for mark in _MARKS_OF_A_TABLE):
            problem = f"{name} is a {type(frame).__name__}, not a DataFrame or an Arrow table; values go in `params`"
            raise UsageError("usage.option-value", problem)
        if name.lower() in taken:
            raise UsageError("usage.option-value", f"{name} is already a view or a table: give yours another name")
    connection.execute("set python_enable_replacements = true")
    try:
        # DuckDB looks for an unknown table among its caller's variables, so it gets a caller that has only these.
        call = {"__sql": connection.sql, "__query": query, "__values": values}
        relation: DuckDBPyRelation = eval("__sql(__query, params=__values)", dict(frames), call)
    finally:
        connection.execute("set python_enable_replacements = false")
    return relation
