"""Checks an export and reads what is small in it. Its flat tables stay where they are, for the engine to scan."""

import contextlib
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

from meshhub.common.errors import InputError
from meshhub.common.settings import Settings
from meshhub.formats.database import first_release
from meshhub.formats.database.documents import Content, document_of
from meshhub.formats.database.layout import (
    FLAT_TABLES,
    FORMAT_VERSION,
    HISTORY_TABLES,
    HISTORY_VERSION,
    OWN_TABLES,
    PREFIX,
    Columns,
)
from meshhub.formats.database.tables import Store
from meshhub.model.tables import TEXT, TIME, WHOLE

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_ABOUT = {"format_version": WHOLE, "window_since": TIME, "window_until": TIME, "skipped_lines": WHOLE}
RAW_COLUMNS = {"application": TEXT, "tenant_id": TEXT, "execution_id": TEXT, "record": "json"}
_EPOCH = datetime.fromtimestamp(0, UTC)


@dataclass(frozen=True)
class Export:
    """`flat` holds the `history_*` tables. It is `store` itself, but for an export of the first release."""

    store: Store
    flat: Store
    tables: set[str]  # all that `store` has, a user's own too
    filled: dict[str, Columns]  # the flat tables that have rows, without their prefix, and the columns that they have
    files: list[str]  # where its rows were first read, by `piece`
    documents: list[Content]
    executions: int
    since: datetime | None
    until: datetime | None
    narrowed_to: str | None
    skipped_lines: int

    @property
    def is_of_first_release(self) -> bool:
        return self.flat is not self.store


def open_export(name: str, path: str, is_parquet: bool, scratch: Path, settings: Settings) -> Export:
    """Raises `InputError` for anything but a whole export that this release knows all of."""
    limit = {"memory_limit": f"{settings.memory_budget // 2}B"} if settings.memory_budget else {}
    with _connect(temp_directory=str(scratch / "upgrade"), threads=settings.thread_count, **limit) as connection:
        return _read(Store(name, path, is_parquet=is_parquet), connection, scratch)


def executions_in(path: Path, *, is_parquet: bool) -> int:
    """0 for whatever is not an export that opens."""
    with contextlib.suppress(InputError), _connect() as connection:
        store = Store(path.name, str(path), is_parquet=is_parquet)
        with store.failures():
            return _count(store, connection, "executions") if "executions" in store.attach(connection) else 0
    return 0


def _connect(**config: Any) -> "DuckDBPyConnection":
    import duckdb

    own = {"autoinstall_known_extensions": False, "python_enable_replacements": False}
    return duckdb.connect(config=own | config).execute("set enable_progress_bar = false")


def _read(store: Store, connection: "DuckDBPyConnection", scratch: Path) -> Export:
    with store.failures():
        tables = store.attach(connection)
        if "hub_info" not in tables:
            raise InputError("hub.input-schema", f"{store.name}: is a DuckDB database, but not one of `meshhub export`")
        _require(store, connection, tables, {"hub_info": _ABOUT, "executions": {}})
        about = "format_version, epoch_us(window_since), epoch_us(window_until), skipped_lines"
        version, since, until, skipped_lines = _only_row(store, connection, about, "hub_info")
        _refuse_newer(store, "format", version, FORMAT_VERSION)
        if "raw_records" in tables:
            _require(store, connection, tables, {"raw_records": RAW_COLUMNS})
        if any(name in tables for name in HISTORY_TABLES):
            flat = store
            narrowed_to, documents = _read_history(store, connection, tables)
        else:
            _require(store, connection, tables, first_release.READ_TABLES)
            flat = first_release.upgraded(store, connection, scratch)
            narrowed_to, documents = None, first_release.documents_of(store, connection)
        held = flat.attach(connection) if flat is not store else tables
        files = connection.execute(f"select piece, file from {flat.relation('history_files')} order by 1").fetchall()
        if any(piece != number or file is None for number, (piece, file) in enumerate(files)):
            raise store.altered("rows of history_files are missing")
        columns = {name: flat.columns(connection, name, FLAT_TABLES[name]) for name in FLAT_TABLES if name in held}
        return Export(
            store=store,
            flat=flat,
            tables=tables,
            filled={name.removeprefix(PREFIX): columns[name] for name in columns if _count(flat, connection, name)},
            files=[file for _, file in files],
            documents=documents,
            executions=_count(store, connection, "executions"),
            since=_moment(since),
            until=_moment(until),
            narrowed_to=narrowed_to,
            skipped_lines=skipped_lines or 0,
        )


def _count(store: Store, connection: "DuckDBPyConnection", table: str) -> int:
    return int(_only_row(store, connection, "count(*)", table)[0])


def _read_history(store: Store, connection: "DuckDBPyConnection", tables: set[str]) -> tuple[str | None, list[Content]]:
    _require(store, connection, tables, {"history_info": {"history_version": WHOLE}})
    (version,) = _only_row(store, connection, "history_version", "history_info")
    _refuse_newer(store, "history", version, HISTORY_VERSION)
    _require(store, connection, tables, HISTORY_TABLES if version == HISTORY_VERSION else OWN_TABLES)
    (narrowed_to,) = _only_row(store, connection, "narrowed_to", "history_info")
    rows = connection.execute(f"select kind, content from {store.relation('history_documents')} order by position")
    try:
        return narrowed_to, [document_of(*row) for row in rows.fetchall()]
    except ValueError as error:
        raise store.altered(str(error)) from None


def _require(store: Store, connection: "DuckDBPyConnection", tables: set[str], wanted: dict[str, Columns]) -> None:
    for table, columns in wanted.items():
        if table not in tables:
            raise store.altered(f"it has no table {table}")
        found = store.columns(connection, table, columns)
        if missing := [name for name in columns if name not in found]:
            raise store.altered(f"{table} has no column {missing[0]}")


def _only_row(store: Store, connection: "DuckDBPyConnection", values: str, table: str) -> tuple[Any, ...]:
    rows = connection.execute(f"select {values} from {store.relation(table)} limit 2").fetchall()
    if len(rows) != 1:
        raise store.altered(f"{table} does not have one row")
    return rows[0]


def _refuse_newer(store: Store, what: str, version: int | None, known: int) -> None:
    if version is None or version > known:
        problem = f"has {what} version {version}, and this meshhub reads up to {known}: upgrade meshhub"
        raise InputError("hub.input-schema", f"{store.name}: {problem}")


def _moment(microseconds: int | None) -> datetime | None:
    return None if microseconds is None else _EPOCH + timedelta(microseconds=microseconds)
