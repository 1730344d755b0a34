"""Runs queries on background threads, and makes sure that two threads never do the same work twice."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TYPE_CHECKING, Generic, TypeVar

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Result = TypeVar("Result")


class Once(Generic[Result]):
    """Computes each named result only once, however many threads ask for it.

    The first thread to ask does the work while the others wait. If it fails, the next thread tries again.
    """

    def __init__(self) -> None:
        self._locks: dict[str, threading.RLock] = {}
        self._results: dict[str, Result] = {}

    def get(self, name: str, work: Callable[[], Result]) -> Result:
        with self._locks.setdefault(name, threading.RLock()):
            if name not in self._results:
                self._results[name] = work()
            return self._results[name]


class Background:
    """Runs jobs on a pool of threads, each of which has its own cursor on the same database.

    The error of a failed job is ignored here. It is raised again when the main thread needs that job's result.
    """

    def __init__(self, connection: "DuckDBPyConnection", threads: int) -> None:
        self._cursors = [connection.cursor().execute("set enable_progress_bar = false") for _ in range(threads)]
        self._own = threading.local()
        free = list(self._cursors)
        self._threads = ThreadPoolExecutor(threads, "meshhub-query", lambda: setattr(self._own, "cursor", free.pop()))
        self._started: list[Future[object]] = []

    def own_cursor(self) -> "DuckDBPyConnection | None":
        """The cursor of the calling thread, or None if that is not one of the background threads."""
        return getattr(self._own, "cursor", None)

    def submit(self, job: Callable[[], object]) -> None:
        self._started.append(self._threads.submit(job))

    def stop(self) -> None:
        running = [future for future in self._started if not future.cancel()]
        # The interrupt is repeated, because a query that is only just starting misses it.
        while wait(running, timeout=0.02).not_done:
            for cursor in self._cursors:
                cursor.interrupt()
        self._threads.shutdown()
        for cursor in self._cursors:
            cursor.close()
