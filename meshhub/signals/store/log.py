"""The append-only log. It grows a transaction at a time, and a span is checked against its checksum when it is read."""

import contextlib
import hashlib
import sqlite3
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import msgspec

from meshhub.signals.events import LARGEST_SEQ, Payload, Row, canonical_json, canonical_lines, check_size
from meshhub.signals.store import database

INSERT = "INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)"


class Span(msgspec.Struct, frozen=True):
    """A range of records that were written or sealed together. It has nothing to do with the spans of a trace.

    `size` and `digest` are the length and the SHA-256 of the records' canonical lines. Spans follow each other without
    a gap. A sealed span also has `file_sha256`, the checksum of its segment.
    """

    first_seq: int
    last_seq: int
    size: int
    digest: str
    file_sha256: str | None = None

    def __str__(self) -> str:
        return f"seq {self.first_seq}" + (f" to {self.last_seq}" if self.last_seq > self.first_seq else "")


class Log:
    """The log in memory, and the base class of the durable one. Call its methods inside a transaction."""

    store = "memory"

    def __init__(self, connection: sqlite3.Connection | None = None, place: Path | str = "the log in memory") -> None:
        self.database = connection or database.in_memory()
        self.place = place
        self.tally: Counter[str] = Counter()  # Counts what this process did, for the metrics.
        self._lock = threading.RLock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        with self._lock:
            self.database.close()

    @contextlib.contextmanager
    def transaction(self, *, is_writing: bool = False) -> Iterator[None]:
        """Gives a consistent view of the log, and commits all writes or none. A nested call joins the outer one."""
        with self._lock, database.coded_failures(self.place):
            if self.database.in_transaction:
                yield
                return
            try:
                if is_writing:
                    database.begin_writing(self.database)
                else:
                    self.database.execute("BEGIN")
                before = self.head
                yield
                appended = self.head - before
                self.database.commit()
            finally:
                self.database.rollback()
            if appended:
                self.tally["appended"] += appended
                self._after_append()

    @contextlib.contextmanager
    def reader(self) -> Iterator["Log"]:
        """Opens the log on a second connection, so that a long read does not block appends."""
        with self._opened_again() as other:
            try:
                yield other
            finally:
                with self._lock:
                    self.tally.update(other.tally)

    @property
    def head(self) -> int:
        return int(self.database.execute("SELECT coalesce(max(last_seq), 0) FROM spans").fetchone()[0])

    def append_events(self, payloads: Sequence[Payload]) -> None:
        rows: list[Row] = []
        for seq, payload in enumerate(payloads, self.head + 1):
            text = canonical_json(payload)
            check_size(text, f"a {payload['kind']} event")
            rows.append((seq, None, None, None, None, text))
        self.database.executemany(INSERT, rows)
        self.close_span(rows)

    def close_span(self, rows: Sequence[Row]) -> None:
        """Records the span of rows that were just inserted. Only then do they count as part of the log."""
        if rows:
            lines = canonical_lines(rows)
            self.save_span(Span(rows[0][0], rows[-1][0], len(lines), hashlib.sha256(lines).hexdigest()))

    def save_span(self, span: Span) -> None:
        """Stores a span, replacing any smaller spans that it covers."""
        self.database.execute("DELETE FROM spans WHERE last_seq BETWEEN ? AND ?", (span.first_seq, span.last_seq))
        self.database.execute("INSERT INTO spans VALUES (?, ?, ?, ?, ?)", msgspec.structs.astuple(span))

    def spans(self, after: int = 0, up_to: int = LARGEST_SEQ) -> list[Span]:
        """The spans that hold any record after seq `after`, up to and including `up_to`."""
        found: list[Span] = []
        reached = after
        query = "SELECT * FROM spans WHERE last_seq > ? ORDER BY last_seq"
        with contextlib.closing(self.database.execute(query, (after,))) as cursor:
            for fields in cursor:
                if reached >= up_to:
                    break
                span = self.decoded(dict(zip(Span.__struct_fields__, fields, strict=True)), Span)
                if span.first_seq > reached + 1 or (found and span.first_seq <= reached):
                    raise database.damaged(self.place, f"the records do not go on from seq {reached}")
                found.append(span)
                reached = span.last_seq
        return found

    def read(self, span: Span) -> tuple[list[Row], bytes]:
        """Returns a span's records and their canonical lines, after checking them against its digest."""
        query = "SELECT * FROM events WHERE seq BETWEEN ? AND ? ORDER BY seq"
        rows = self.database.execute(query, (span.first_seq, span.last_seq)).fetchall()
        with contextlib.suppress(TypeError):  # Someone changed the type of a stored value.
            lines = canonical_lines(rows)
            if hashlib.sha256(lines).hexdigest() == span.digest:
                return rows, lines
        raise database.damaged(self.place, f"{span} is not what was written")

    def decoded(self, stored: Any, shape: Any) -> Any:
        """Converts a stored payload or row to the type `shape`. If it does not fit, the log is reported as damaged."""
        try:
            return msgspec.convert(msgspec.json.decode(stored) if isinstance(stored, str) else stored, shape)
        except (msgspec.DecodeError, RecursionError) as error:
            raise database.damaged(self.place, error) from None

    def count_read(self, records: int) -> None:
        self.tally.update(read=1, records_read=records)

    def audit(self) -> None:
        """Checks for damage that reading the spans would not show, such as records added after the last span."""
        count, last = self.database.execute("SELECT count(*), coalesce(max(seq), 0) FROM events").fetchone()
        if not count == last == self.head:
            raise database.damaged(self.place, f"it holds {count} records, but {self.head} were written")

    def segment(self, span: Span) -> Path:
        """The Parquet file of a sealed span."""
        raise database.damaged(self.place, f"{span} is marked as sealed")

    def checkpoint(self) -> object:
        """Only counts the checkpoint, since a log in memory has no backup."""
        self.tally["checkpoint"] += 1
        return None

    def _opened_again(self) -> "Log":
        """Returns a copy, since a database in memory cannot be opened twice."""
        copy = Log()
        with self._lock:
            self.database.backup(copy.database)
        return copy

    def _after_append(self) -> None:
        """Runs once an append is committed."""
