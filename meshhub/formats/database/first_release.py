"""Reads an export of the first release, which has no `history_*` tables, by deriving them from its views."""

import shutil
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from meshhub.common.sql_files import sql_text
from meshhub.formats.database.documents import Content, document_of
from meshhub.formats.database.layout import HISTORY_TABLES, PARQUET_MARKER, PREFIX, Columns
from meshhub.formats.database.tables import Store

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

LACKS = (
    "contracts, older snapshots, pauses, order of children, rootExecutionId of a record,"
    " or marks of foreign agents and of experiments among eval runs"
)
READ_TABLES: dict[str, Columns] = {
    name: {}
    for name in (
        "executions", "child_executions", "steps", "tool_calls", "model_calls", "tool_costs", "errors",
        "applications", "workflows", "components", "eval_runs", "eval_cases",
    )
}  # fmt: skip
_MADE = ("files", "records", "children", "steps", "tool_calls", "costs", "errors")


def upgraded(store: Store, connection: "DuckDBPyConnection", scratch: Path) -> Store:
    """Derives the `history_*` tables as temporary files, which stay readable as long as the returned store lives."""
    connection.execute("create schema old; create schema upgraded")
    for name in READ_TABLES:
        connection.execute(f"create view old.{name} as from {store.relation(name)}")
    for name in ("files", "nodes"):
        connection.execute(f"create table upgraded.{name} as\n{_query(name)}")
    folder = Path(tempfile.mkdtemp(dir=scratch))
    try:
        for name in _MADE:
            rows = connection.sql(_query(name))
            known = HISTORY_TABLES[PREFIX + name].items()
            values = ", ".join(f'"{column}"::{kind} as "{column}"' for column, kind in known if column in rows.columns)
            rows.project(values).write_parquet(str(folder / f"{PREFIX}{name}.parquet"))
        return Store(store.name, str(folder / PARQUET_MARKER), is_parquet=True)
    finally:
        shutil.rmtree(folder)


def documents_of(store: Store, connection: "DuckDBPyConnection") -> list[Content]:
    """Rebuilds the export's snapshots and eval runs. Call `upgraded` on the same connection first."""
    try:
        return [
            document_of(kind, content)
            for kind in ("snapshot", "eval_run")
            for (content,) in connection.execute(_query(f"{kind}s")).fetchall()
        ]
    except ValueError as error:
        raise store.altered(str(error)) from None


def _query(name: str) -> str:
    return sql_text(f"sources/database/first_release/{name}")
