"""A second line of queries on the same database."""

from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TYPE_CHECKING

from meshhub.engine.answers import Answer, answer_of

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


class Background:
    """Runs its queries one after another. They may only read."""

    def __init__(self, connection: "DuckDBPyConnection") -> None:
        self._cursor = connection.cursor().execute("set enable_progress_bar = false")
        self._thread = ThreadPoolExecutor(1, "meshhub-query")
        self._started: list[Future[Answer]] = []

    def submit(self, text: str) -> Future[Answer]:
        self._started.append(self._thread.submit(answer_of, self._cursor, text, {}))
        return self._started[-1]

    def stop(self) -> None:
        running = [future for future in self._started if not future.cancel()]
        while wait(running, timeout=0.02).not_done:  # again and again, since one that is only starting misses it
            self._cursor.interrupt()
        self._thread.shutdown()
        self._cursor.close()
