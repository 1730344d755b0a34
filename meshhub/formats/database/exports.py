"""Opens and checks an export, and reads its small tables. The large ones stay on disk for the engine to scan."""

import contextlib
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from meshhub.common.config import Table
from meshhub.common.errors import InputError
from meshhub.common.settings import Settings
from meshhub.common.times import from_epoch_us
from meshhub.formats.database import first_release
from meshhub.formats.database.documents import Content, document_of
from meshhub.formats.database.layout import (
    FLAT_TABLES,
    FORMAT_VERSION,
    HISTORY_TABLES,
    HISTORY_VERSION,
    OWN_TABLES,
    PREFIX,
    SETTINGS_TABLE,
    Columns,
)
from meshhub.formats.database.tables import Store, only_row, refuse_newer, require, row_count
from meshhub.model.tables import TEXT, TIME, WHOLE

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_ABOUT = {"format_version": WHOLE, "window_since": TIME, "window_until": TIME, "skipped_lines": WHOLE}
RAW_COLUMNS = {"application": TEXT, "tenant_id": TEXT, "execution_id": TEXT, "record": "json"}
_COUNTS = "executions, flat_rows"


@dataclass(frozen=True)
class Export:
    """An export that was opened as an input.

    `flat` holds its `history_*` tables, and is normally `store` itself. An export of the first release has no such
    tables, so there `flat` is a temporary store that was derived from its views.
    """

    store: Store
    flat: Store
    tables: set[str]  # Every table in `store`, including any that a user added.
    filled: dict[str, Columns]  # The columns of each flat table that has rows, by its name without the prefix.
    rows: dict[str, int]  # The number of rows in each of those tables.
    files: list[str]  # The files that its rows first came from, indexed by the column `piece`.
    documents: list[Content]
    executions: int
    records_without_lines: int  # How many of its records are missing from its `raw_records`.
    since: datetime | None
    until: datetime | None
    narrowed_to: str | None
    skipped_lines: int
    settings: Table  # The sections of `--config` that were stored with it, and apply when it is read.

    @property
    def is_of_first_release(self) -> bool:
        return self.flat is not self.store


def open_export(name: str, path: str, is_parquet: bool, scratch: Path, settings: Settings) -> Export:
    """Opens an export. Raises `InputError` if it is incomplete, was edited, or was written by a newer release."""
    limit = {"memory_limit": f"{settings.memory_budget // 2}B"} if settings.memory_budget else {}
    with _connect(temp_directory=str(scratch / "upgrade"), threads=settings.thread_count, **limit) as connection:
        return _read(Store(name, path, is_parquet=is_parquet), connection, scratch)


def executions_in(path: Path, *, is_parquet: bool) -> int:
    """Counts the executions in the export at `path`. Returns 0 if no readable export is there."""
    with contextlib.suppress(InputError), _connect() as connection:
        store = Store(path.name, str(path), is_parquet=is_parquet)
        with store.failures():
            return row_count(store, connection, "executions") if "executions" in store.attach(connection) else 0
    return 0


def read_through(export: Export) -> None:
    """Reads every value in the flat tables, and raises `InputError` if any part of them is damaged."""
    with _connect() as connection, export.flat.failures():
        export.flat.attach(connection)
        for table, columns in export.filled.items():
            only_row(export.flat, connection, ", ".join(f'max(hash("{name}"))' for name in columns), PREFIX + table)


def _connect(**config: Any) -> "DuckDBPyConnection":
    import duckdb

    own = {"autoinstall_known_extensions": False, "python_enable_replacements": False}
    return duckdb.connect(config=own | config).execute("set enable_progress_bar = false")


def _read(store: Store, connection: "DuckDBPyConnection", scratch: Path) -> Export:
    with store.failures():
        tables = store.attach(connection)
        if "hub_info" not in tables:
            raise InputError("hub.input-schema", f"{store.name}: is a DuckDB database, but not one of `meshhub export`")
        require(store, connection, tables, {"hub_info": _ABOUT, "executions": {}})
        about = "format_version, epoch_us(window_since), epoch_us(window_until), skipped_lines"
        version, since, until, skipped_lines = only_row(store, connection, about, "hub_info")
        refuse_newer(store, "format", version, FORMAT_VERSION)
        if "raw_records" in tables:
            require(store, connection, tables, {"raw_records": RAW_COLUMNS})
        if any(name in tables for name in HISTORY_TABLES):
            flat = store
            narrowed_to, documents = _read_history(store, connection, tables)
        else:
            require(store, connection, tables, first_release.READ_TABLES)
            flat = first_release.upgraded(store, connection, scratch)
            narrowed_to, documents = None, first_release.documents_of(store, connection)
        held = flat.attach(connection) if flat is not store else tables
        files = connection.execute(f"select piece, file from {flat.relation('history_files')} order by 1").fetchall()
        if any(piece != number or file is None for number, (piece, file) in enumerate(files)):
            raise store.altered("rows of history_files are missing")
        columns = {name: flat.columns(connection, name, FLAT_TABLES[name]) for name in FLAT_TABLES if name in held}
        counts = {name: row_count(flat, connection, name) for name in columns}
        executions = row_count(store, connection, "executions")
        if flat is store and only_row(store, connection, _COUNTS, "history_info") != (executions, sum(counts.values())):
            raise store.altered("rows were added or removed")
        lines = row_count(store, connection, "raw_records") if "raw_records" in tables else 0
        return Export(
            store=store,
            flat=flat,
            tables=tables,
            filled={name.removeprefix(PREFIX): columns[name] for name in columns if counts[name]},
            rows={name.removeprefix(PREFIX): count for name, count in counts.items() if count},
            files=[file for _, file in files],
            documents=documents,
            executions=executions,
            records_without_lines=counts["history_records"] - lines,
            since=_moment(since),
            until=_moment(until),
            narrowed_to=narrowed_to,
            skipped_lines=skipped_lines or 0,
            settings=_read_settings(store, connection, tables),
        )


def _read_history(store: Store, connection: "DuckDBPyConnection", tables: set[str]) -> tuple[str | None, list[Content]]:
    require(store, connection, tables, {"history_info": {"history_version": WHOLE}})
    (version,) = only_row(store, connection, "history_version", "history_info")
    refuse_newer(store, "history", version, HISTORY_VERSION)
    require(store, connection, tables, HISTORY_TABLES if version == HISTORY_VERSION else OWN_TABLES)
    (narrowed_to,) = only_row(store, connection, "narrowed_to", "history_info")
    rows = connection.execute(f"select kind, content from {store.relation('history_documents')} order by position")
    try:
        return narrowed_to, [document_of(*row) for row in rows.fetchall()]
    except ValueError as error:
        raise store.altered(str(error)) from None


def _read_settings(store: Store, connection: "DuckDBPyConnection", tables: set[str]) -> Table:
    if "history_settings" not in tables:
        return {}
    require(store, connection, tables, SETTINGS_TABLE)
    try:
        return msgspec.json.decode(only_row(store, connection, "settings", "history_settings")[0] or "", type=Table)
    except msgspec.DecodeError:
        raise store.altered("history_settings does not read") from None


def _moment(microseconds: int | None) -> datetime | None:
    return None if microseconds is None else from_epoch_us(microseconds)
