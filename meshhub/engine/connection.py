"""A DuckDB connection that reaches no network and writes only in the run's own folder, and its failures as ours."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from meshhub.common.errors import UsageError
from meshhub.common.settings import Settings

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# DuckDB takes the records that count for a few hundred, and would put them all in a join's hash table.
# The other two cost more than they save: they pack and unpack strings, and keep copies of what is quicker read again.
_JOINS_AS_WRITTEN = (
    "set disabled_optimizers = 'join_order, build_side_probe_side, compressed_materialization, common_subplan';"
    " set global asof_loop_join_threshold = 0"  # or it would take a large side for small, and try all pairs
)
JOINS_AS_PLANNED = "reset disabled_optimizers"
_DUCKDB_SHARE = 0.7  # of --memory-limit; the rest is for Python and for what DuckDB does not count


class Room(NamedTuple):
    """What one DuckDB may use. It spills to a folder of its own within `scratch_folder`."""

    scratch_folder: Path
    threads: int
    memory_bytes: int | None

    @classmethod
    def of(cls, settings: Settings, scratch_folder: Path) -> "Room":
        budget = settings.memory_budget
        return cls(scratch_folder, settings.thread_count, budget and int(budget * _DUCKDB_SHARE))

    def shared_by(self, workers: int, jobs: int) -> "Room":
        """The share of each job, if that many workers take one at a time."""
        at_once = min(workers, jobs)
        memory_bytes = self.memory_bytes and self.memory_bytes // at_once
        return self._replace(threads=max(1, self.threads // at_once), memory_bytes=memory_bytes)


def connect(room: Room) -> "DuckDBPyConnection":
    import duckdb  # late, since a run that finds its answers in the cache never connects

    config: dict[str, str | bool | int | float | list[str]] = {
        "autoinstall_known_extensions": False,
        "temp_directory": str(room.scratch_folder / f"spill-{os.urandom(6).hex()}"),
        "threads": room.threads,
        "enable_external_file_cache": False,  # the system already caches the parts
        "parquet_metadata_cache": True,
        "async_threads": 0,  # they wait on remote files; for local ones the hand-over only costs
        "python_enable_replacements": False,  # a table's name must never find a variable of ours
    }
    if room.memory_bytes:
        config["memory_limit"] = f"{room.memory_bytes}B"
    connection = duckdb.connect(config=config)
    connection.execute(f"set global timezone = 'UTC'; set enable_progress_bar = false; {_JOINS_AS_WRITTEN}")
    return connection


@contextlib.contextmanager
def joins_as_written(connection: "DuckDBPyConnection") -> Iterator[None]:
    connection.execute(_JOINS_AS_WRITTEN)
    try:
        yield
    finally:
        connection.execute(JOINS_AS_PLANNED)


def literal(text: str) -> str:
    """The text as an SQL string, for the places that take no parameter."""
    return "'" + text.replace("'", "''") + "'"


@contextlib.contextmanager
def coded_failures() -> Iterator[None]:
    """Names what the machine lacks. Any other failure passes as it is."""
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
