"""Opens DuckDB so that it uses no network and spills only to the run's folder, and gives its errors our codes."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from meshhub.common.errors import UsageError
from meshhub.common.settings import Settings

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# DuckDB guesses that only a few hundred records are left once duplicates are removed, and would put millions of them
# into a join's hash table. So the two optimizers that reorder joins are off. The other two cost more than they save:
# one packs and unpacks strings, and the other keeps copies of results that are quicker to read again.
# The threshold is 0 because DuckDB would also take a large side of an ASOF join for small, and try all pairs.
_JOINS_AS_WRITTEN = (
    "set disabled_optimizers = 'join_order, build_side_probe_side, compressed_materialization, common_subplan';"
    " set global asof_loop_join_threshold = 0"
)
JOINS_AS_PLANNED = "reset disabled_optimizers"
_DUCKDB_SHARE = 0.7  # DuckDB gets this share of --memory-limit. The rest is for Python and uncounted buffers.


class Room(NamedTuple):
    """The threads and memory that one DuckDB may use. It spills to its own folder inside `scratch_folder`."""

    scratch_folder: Path
    threads: int
    memory_bytes: int | None

    @classmethod
    def of(cls, settings: Settings, scratch_folder: Path) -> "Room":
        budget = settings.memory_budget
        return cls(scratch_folder, settings.thread_count, budget and int(budget * _DUCKDB_SHARE))

    def shared_by(self, workers: int, jobs: int) -> "Room":
        """The threads and memory that each job gets when `workers` workers each run one job at a time."""
        at_once = min(workers, jobs)
        memory_bytes = self.memory_bytes and self.memory_bytes // at_once
        return self._replace(threads=max(1, self.threads // at_once), memory_bytes=memory_bytes)


def connect(room: Room) -> "DuckDBPyConnection":
    import duckdb  # Imported here, because a run that finds all its answers in the cache never connects.

    config: dict[str, str | bool | int | float | list[str]] = {
        "autoinstall_known_extensions": False,
        "temp_directory": str(room.scratch_folder / f"spill-{os.urandom(6).hex()}"),
        "threads": room.threads,
        "enable_external_file_cache": False,  # The operating system already caches the Parquet files.
        "parquet_metadata_cache": True,
        "async_threads": 0,  # These threads help with remote files, and only slow down local ones.
        "python_enable_replacements": False,  # A table's name in SQL must never refer to a Python variable.
    }
    if room.memory_bytes:
        config["memory_limit"] = f"{room.memory_bytes}B"
    connection = duckdb.connect(config=config)
    connection.execute(f"set global timezone = 'UTC'; set enable_progress_bar = false; {_JOINS_AS_WRITTEN}")
    return connection


@contextlib.contextmanager
def joins_as_written(connection: "DuckDBPyConnection") -> Iterator[None]:
    """Stops DuckDB from reordering joins for the length of the block, and lets it do so again afterwards."""
    connection.execute(_JOINS_AS_WRITTEN)
    try:
        yield
    finally:
        connection.execute(JOINS_AS_PLANNED)


def lazy_view(name: str, query: str) -> str:
    """The statement that creates a view, without the check of its query that every reader of it will repeat."""
    return f"create view {name} with (defer_binding) as\n{query}"


def literal(text: str) -> str:
    """Quotes text as an SQL string literal, for statements that take no parameters."""
    return "'" + text.replace("'", "''") + "'"


@contextlib.contextmanager
def coded_failures() -> Iterator[None]:
    """Turns DuckDB's out-of-memory, full-disk and interrupt errors into ours. Other errors pass unchanged."""
    import duckdb

    try:
        yield
    except duckdb.OutOfMemoryException as error:
        said = str(error).partition("\n")[0].removeprefix("Out of Memory Error: ")
        message = f"a query ran out of room ({said}): raise --memory-limit, lower --threads, or free space in TMPDIR"
        raise UsageError("hub.out-of-memory", message) from None
    except duckdb.IOException as error:
        if "duckdb_temp" not in str(error):
            raise
        reason = str(error).rpartition(": ")[2]
        message = f"cannot spill to the temporary folder: {reason}; point TMPDIR at a folder with room"
        raise UsageError("hub.out-of-disk", message) from None
    except (duckdb.InterruptException, RuntimeError) as error:
        if isinstance(error, duckdb.InterruptException) or str(error) == "Query interrupted":  # Ctrl+C
            raise KeyboardInterrupt from None
        raise
