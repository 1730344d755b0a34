"""Appends signals. One that is sent again writes nothing, and one that is sent again with other content is refused."""

import contextlib
import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from meshhub.common.errors import InputError
from meshhub.signals.events import Batch, Row, check_signal_sizes, shown
from meshhub.signals.store.log import INSERT, Log

_INSERT_SIGNAL = "INSERT INTO events VALUES (?, ?, ?, ?, ?, NULL)"  # A literal NULL is faster than binding None.
_FIRST_COPY = "SELECT seq, signal_class, value FROM events WHERE device_id = ? AND device_seq = ?"


class Appended(NamedTuple):
    """What an append did. `seq` is that of its last signal, whether new or a duplicate, or 0 if it had no signals."""

    appended: int
    deduped: int
    head: int
    seq: int


def append_signals(log: Log, batches: Iterable[Batch]) -> Appended:
    """Appends all of the batches. If one cannot be read or is refused, nothing is appended."""
    with log.transaction(is_writing=True):
        before, offered, seq = log.head, 0, 0
        for batch in batches:
            if batch.signals:
                seq = _append(log, batch, before)
                offered += len(batch.signals)
        head = log.head
    appended = head - before
    log.tally.update(deduped=offered - appended)
    return Appended(appended, offered - appended, head, seq)


def is_taken(log: Log, device_id: str, device_seq: int) -> bool:
    return log.database.execute(_FIRST_COPY, (device_id, device_seq)).fetchone() is not None


def _append(log: Log, batch: Batch, committed_head: int) -> int:
    check_signal_sizes(batch)
    head, database = log.head, log.database
    # Adding 0.0 turns -0.0 into 0.0, as SQLite would.
    rows: list[Row] = [
        (seq, signal.device_id, signal.signal_class, signal.value + 0.0, signal.device_seq, None)
        for seq, signal in enumerate(batch.signals, head + 1)
    ]
    # Most batches hold no duplicate, and are inserted at once. From the first duplicate on, rows go in one by one.
    changes = database.total_changes
    with contextlib.suppress(sqlite3.IntegrityError):
        database.executemany(_INSERT_SIGNAL, (row[:5] for row in rows))
    written = rows[: database.total_changes - changes]
    seq = head + len(written)
    for index in range(len(written), len(rows)):
        _, device_id, signal_class, value, device_seq, _ = rows[index]
        first = database.execute(_FIRST_COPY, (device_id, device_seq)).fetchone()
        if first is None:
            seq = head + len(written) + 1
            written.append((seq, device_id, signal_class, value, device_seq, None))
            database.execute(INSERT, written[-1])
        elif first[1:] == (signal_class, value):
            seq = first[0]
        else:
            where = f"is at seq {first[0]}" if first[0] <= committed_head else "came earlier in this append"
            raise InputError(
                "signals.conflict",
                f"{batch.place(index)}: device {shown(device_id)} with device_seq {device_seq} {where} as "
                f"{shown(first[1])} {first[2]!r}, not {shown(signal_class)} {value!r}; give it a new device_seq",
            )
    log.close_span(written)
    return seq
