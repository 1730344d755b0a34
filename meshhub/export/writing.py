"""Copies the views into files that open without meshhub or the inputs, and that appear whole or not at all."""

import contextlib
import os
import shutil
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path

import duckdb

from meshhub.common.atomic import refuse_to_overwrite, replacing, unwritable
from meshhub.common.errors import reason_of
from meshhub.dataset import Dataset
from meshhub.engine.connection import literal
from meshhub.export.growing import beside, drop_or_restore
from meshhub.export.history import COMMENT, history_tables
from meshhub.export.sorting import Table, sorted_query, sorted_query_with_enums
from meshhub.formats.database.layout import HISTORY_TABLES, PARQUET_MARKER
from meshhub.formats.registry import SQL_FORMATS
from meshhub.model.tables import REPETITIVE
from meshhub.query.files import write_parquet, writing
from meshhub.query.interrupts import on_ctrl_c
from meshhub.shards.parts import weight_of
from meshhub.shards.startup import is_cut
from meshhub.views.catalog import RAW_RECORDS, View, public_views
from meshhub.views.database import Database

STORAGE_VERSION = "v1.0.0"  # The oldest storage format. DuckDB 1.1.3 is the oldest release known to open the result.
# Each of DuckDB's threads needs buffers that cannot spill. This is also about what a thread takes to resolve a shard.
_MEMORY_A_THREAD = 500 * 10**6
_LEAST_MEMORY = 10**9
_MOST_OF_THE_MACHINE = 0.8  # This is DuckDB's own default.
# From this weight on, which is about 2 GB of records, the largest tables are worth sorting with enums.
_LARGE_WEIGHT = 400 * 10**6
_LARGEST_TABLES = {"executions", "steps", "tool_calls", "model_calls", "spans"}
_STORED_AS_DICTIONARIES = set(REPETITIVE) - {"attributes"}  # Spans' attributes may hold ids, and then seldom repeat.


def exported_views(with_raw_records: bool) -> list[View]:
    """The views to export. Raw views, such as that of whole spans, are left out since they hold prompts and answers."""
    left_out = {each.raw_view for each in SQL_FORMATS} | (set() if with_raw_records else {RAW_RECORDS})
    return [view for view in public_views().values() if view.name not in left_out]


def check_target(target: Path, form: str) -> None:
    """Refuses a target that cannot be written, or where writing would destroy files that are not an earlier export."""
    try:
        if form == "duckdb" and target.is_dir():
            raise unwritable(target, "it is a folder; name a file, or add --format parquet")
        if form == "duckdb" and (log := Path(f"{os.path.realpath(target)}.wal")).exists():
            # DuckDB would replay that log onto the new file.
            raise unwritable(target, f"{log.name} shows unsaved changes; close the program that has it open")
        if form == "duckdb" and "?" in str(Path(os.path.realpath(target)).parent):
            raise unwritable(target, "DuckDB cannot make a database in a folder whose path has a question mark")
        if form == "parquet" and target.exists():
            if not target.is_dir():
                raise unwritable(target, "it is a file, and --format parquet writes a folder")
            entries = {each.name + "/" * each.is_dir() for each in target.iterdir()}
            if target.samefile(Path.cwd()):
                raise unwritable(
                    target, "it is the working directory, which an export would replace; name a new folder"
                )
            ours = {f"{name}.parquet" for name in (*public_views(), *HISTORY_TABLES)}
            if entries and not (PARQUET_MARKER in entries and entries <= ours):
                raise unwritable(target, "it holds files that are not an export; name a new or an empty folder")
    except OSError as error:
        raise unwritable(target, reason_of(error)) from None


def export(dataset: Dataset, target: Path, form: str, views: Sequence[View]) -> None:
    inputs = [source.path for source in dataset.sources if not source.export_form]
    with contextlib.ExitStack() as afterwards, replacing(target) as draft:
        for replaced in (target, *(target.iterdir() if target.is_dir() else ())):
            refuse_to_overwrite(replaced, inputs)
        with (
            writing(draft, target),
            dataset.engine.connection() as connection,
            on_ctrl_c(connection.interrupt),
            _spilling(dataset, connection),
        ):
            (_write_folder if form == "parquet" else _write_database)(dataset, draft, views)
        check_target(target, form)
        if target.is_dir():  # A rename cannot replace a folder that holds files, so the old one is moved aside.
            folder, aside = target.resolve(), beside(target, "old")
            shutil.copymode(folder, draft)
            afterwards.callback(drop_or_restore, aside, folder)
            folder.rename(aside)


@contextlib.contextmanager
def _spilling(dataset: Dataset, connection: duckdb.DuckDBPyConnection) -> Iterator[None]:
    """Limits DuckDB's memory if the user did not. It would otherwise sort each table in memory, and keep it there."""
    is_export_read_whole = dataset.reading.exports and not is_cut(dataset.reading, dataset.settings)
    if dataset.settings.memory_budget or is_export_read_whole:  # The latter needs memory for all its rows at once.
        yield
        return
    wanted = max(_LEAST_MEMORY, _MEMORY_A_THREAD * dataset.settings.thread_count)
    limit = min(wanted, int(_MOST_OF_THE_MACHINE * os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")))
    connection.execute(f"set memory_limit = '{limit}B'")
    try:
        yield
    finally:
        connection.execute("reset memory_limit")


def _tables(dataset: Dataset, views: Sequence[View]) -> Generator[tuple[str, str, View | None], None, None]:
    """Yields each table's name, its query and the view that it copies. Run each query before taking the next."""
    database = Database(dataset, is_interactive=False)
    is_large = weight_of(dataset.reading) >= _LARGE_WEIGHT
    # This resolves the shards first, because that needs memory that the sorts below will hold.
    database.prepare(["requests"])
    for view in views:
        database.prepare([view.name])
        key = () if view.name == RAW_RECORDS else view.key  # Whole records are too large to sort.
        table = Table(view.name, f"from memory.main.{view.name}", key)
        has_enums = is_large and view.name in _LARGEST_TABLES
        yield view.name, sorted_query_with_enums(dataset.engine, table) if has_enums else sorted_query(table), view
    for table in history_tables(dataset):
        with dataset.engine.connection(table.rows):
            yield table.name, sorted_query(table), None


def _write_database(dataset: Dataset, draft: Path, views: Sequence[View]) -> None:
    options = f"type duckdb, storage_version {literal(STORAGE_VERSION)}"
    with dataset.engine.connection() as connection, contextlib.closing(_tables(dataset, views)) as tables:
        try:
            # A checkpoint would otherwise rewrite row groups that are not full, and leave their old blocks in the file.
            connection.execute("set max_vacuum_tasks = 0")
            connection.execute(f"attach {literal(str(draft))} as exported ({options})")
            for name, query, view in tables:
                table = f"exported.main.{name}"
                own_comment = f"comment on table {table} is {literal(COMMENT)}"
                comments = view.comment_statements("table", table) if view else own_comment
                columns = _column_definitions(connection.sql(query))
                connection.execute(f"create table {table} ({columns}); insert into {table} {query};{comments}")
            connection.execute("checkpoint exported")
        finally:
            with contextlib.suppress(duckdb.Error):
                connection.execute("detach database if exists exported")


def _column_definitions(rows: duckdb.DuckDBPyRelation) -> str:
    """Names the compression of repetitive text, because DuckDB would otherwise try every method on all its values."""
    return ", ".join(
        f'"{name}" {kind}{" using compression dictionary" if name in _STORED_AS_DICTIONARIES else ""}'
        for name, kind in zip(rows.columns, rows.types, strict=True)
    )


def _write_folder(dataset: Dataset, draft: Path, views: Sequence[View]) -> None:
    draft.mkdir()
    with dataset.engine.connection() as connection, contextlib.closing(_tables(dataset, views)) as tables:
        for name, query, _ in tables:
            write_parquet(dataset, connection.sql(query), file := draft / f"{name}.parquet")
            with file.open("rb") as written:  # It must be on disk before the old export is deleted.
                os.fsync(written.fileno())
