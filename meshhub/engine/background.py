"""More lines of queries on the same database, and the guard that keeps two lines from doing one job twice."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TYPE_CHECKING, Generic, TypeVar

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Result = TypeVar("Result")


class Once(Generic[Result]):
    """Results by name. The first thread to ask works one out while others wait; if it fails, the next one tries."""

    def __init__(self) -> None:
        self._locks: dict[str, threading.RLock] = {}
        self._results: dict[str, Result] = {}

    def get(self, name: str, work: Callable[[], Result]) -> Result:
        with self._locks.setdefault(name, threading.RLock()):
            if name not in self._results:
                self._results[name] = work()
            return self._results[name]


class Background:
    """Runs jobs on some threads. One that fails is dropped: the fault shows where its result is needed."""

    def __init__(self, connection: "DuckDBPyConnection", threads: int) -> None:
        self._cursors = [connection.cursor().execute("set enable_progress_bar = false") for _ in range(threads)]
        self._own = threading.local()
        free = list(self._cursors)
        self._threads = ThreadPoolExecutor(threads, "meshhub-query", lambda: setattr(self._own, "cursor", free.pop()))
        self._started: list[Future[object]] = []

    def own_cursor(self) -> "DuckDBPyConnection | None":
        """Its connection, if a job of its own is asking."""
        return getattr(self._own, "cursor", None)

    def submit(self, job: Callable[[], object]) -> None:
        self._started.append(self._threads.submit(job))

    def stop(self) -> None:
        running = [future for future in self._started if not future.cancel()]
        while wait(running, timeout=0.02).not_done:  # again and again, since one that is only starting misses it
            for cursor in self._cursors:
                cursor.interrupt()
        self._threads.shutdown()
        for cursor in self._cursors:
            cursor.close()
