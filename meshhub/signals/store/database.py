"""The SQLite file of a log: its tables, its format number, and a coded error for every way that it can fail."""

import contextlib
import os
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path

from meshhub.common import limits
from meshhub.common.atomic import unwritable
from meshhub.common.errors import InputError, MeshhubError, UsageError

FORMAT = 1

_SCHEMA = f"""
PRAGMA user_version = {FORMAT};
CREATE TABLE events (
    seq INTEGER PRIMARY KEY, device_id TEXT, signal_class TEXT, value REAL, device_seq INTEGER, payload TEXT
);
-- With device_seq first, signals that come in the order of time go to the end of the index.
CREATE UNIQUE INDEX signals ON events (device_seq, device_id) WHERE device_id IS NOT NULL;
CREATE INDEX runs ON events (seq) WHERE json_extract(payload, '$.kind') = 'mesh.run.started';
CREATE INDEX tasks ON events (json_extract(payload, '$.task_id'))
    WHERE json_extract(payload, '$.context_id') IS NOT NULL;
CREATE TABLE spans (
    first_seq INTEGER NOT NULL, last_seq INTEGER PRIMARY KEY, size INTEGER NOT NULL, digest TEXT NOT NULL,
    file_sha256 TEXT
);
CREATE INDEX tail ON spans (last_seq) WHERE file_sha256 IS NULL;
"""
_CANNOT_WRITE = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)


def damaged(place: Path | str, problem: object) -> InputError:
    return InputError("signals.damaged-log", f"{place} is damaged or was changed: {problem}")


def check_format(found: int, place: Path) -> None:
    if found > FORMAT:
        message = f"{place} has store format {found}; this meshhub reads format {FORMAT}: upgrade meshhub"
        raise InputError("signals.store-format", message)
    if found < 1:
        raise damaged(place, "it has no store format number")


@contextlib.contextmanager
def coded_failures(place: Path | str) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise _coded(error, place) from error


def _coded(error: sqlite3.Error, place: Path | str) -> MeshhubError:
    if _code_of(error) == sqlite3.SQLITE_BUSY:
        waited = f"{limits.STORE_WAIT_SECONDS} s"
        return UsageError("signals.store-busy", f"another process has been writing {place} for over {waited}")
    if _code_of(error) == sqlite3.SQLITE_IOERR:
        return unwritable(place, f"{error}: the disk may be full")
    return unwritable(place, str(error)) if _code_of(error) in _CANNOT_WRITE else damaged(place, error)


def _code_of(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _connect(uri: str) -> sqlite3.Connection:
    # The log's own lock keeps threads apart.
    return sqlite3.connect(uri, limits.STORE_WAIT_SECONDS, isolation_level=None, check_same_thread=False, uri=True)


def in_memory() -> sqlite3.Connection:
    database = _connect(":memory:")
    database.executescript(_SCHEMA)
    return database


def create(path: Path) -> None:
    with contextlib.closing(_connect(path.absolute().as_uri())) as database:
        database.executescript(f"BEGIN; {_SCHEMA} COMMIT; PRAGMA journal_mode = WAL;")


def connect(path: Path) -> sqlite3.Connection:
    # SQLite creates files beside a database even to read it. In a read-only folder it must be opened as immutable.
    is_archived = not os.access(path.parent, os.W_OK) and not os.access(f"{path}-wal", os.F_OK)
    uri = path.absolute().as_uri() + ("?immutable=1" if is_archived else "?mode=rw")
    with coded_failures(path), contextlib.ExitStack() as on_failure:
        database = on_failure.enter_context(contextlib.closing(_connect(uri)))
        check_format(database.execute("PRAGMA user_version").fetchone()[0], path)
        database.executescript("PRAGMA synchronous = FULL; PRAGMA cache_size = -131072;")
        on_failure.pop_all()
    return database


def begin_writing(database: sqlite3.Connection) -> None:
    """Takes the write lock. It waits in short turns, because Ctrl+C has no effect while SQLite is waiting."""
    deadline = time.monotonic() + limits.STORE_WAIT_SECONDS
    database.execute("PRAGMA busy_timeout = 100")
    try:
        while not database.in_transaction:
            try:
                database.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                if _code_of(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
    finally:
        database.execute(f"PRAGMA busy_timeout = {limits.STORE_WAIT_SECONDS * 1000}")
