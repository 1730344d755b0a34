"""Runs cascades on a log. A cascade reads no signal past its watermark, and is logged whole or not at all."""

from collections.abc import Callable, Mapping
from typing import Any

import msgspec

from meshhub.common.errors import UsageError
from meshhub.signals.cascade import Cascade, derive
from meshhub.signals.events import LARGEST_SEQ, RUN_STARTED, Batch, Signal, shown
from meshhub.signals.fold import Fold
from meshhub.signals.store.appending import append_signals, is_taken
from meshhub.signals.store.log import Log
from meshhub.signals.topology import DEFAULT, Topology, topology_of

STALE_READ = "signals.stale-read"

_LATEST_RUN = f"""
    SELECT seq, payload FROM events INDEXED BY runs WHERE json_extract(payload, '$.kind') = '{RUN_STARTED}' AND seq <= ?
    ORDER BY seq DESC LIMIT 1
"""


class _RunStarted(msgspec.Struct):
    run: int
    topology: Any


def watermark_at(log: Log, seq: int | None) -> int:
    """Returns `seq`, or the head of the log if that is None. Refuses a `seq` past the head."""
    head = log.head
    if seq is not None and seq > head:
        raise UsageError(STALE_READ, f"seq {seq} is past the head of the log, which is at {head}")
    return head if seq is None else seq


class Mesh:
    """A log together with the topology that its cascades use.

    If no `topology` is given, the default is used. The exception is a log that holds runs of `meshhub verdict`: there a
    cascade uses the latest run's topology, and reads only the signals logged since that run began.
    """

    def __init__(self, log: Log, topology: Topology | None = None, warn: Callable[[str], None] | None = None) -> None:
        self.log = log
        self._topology = topology
        self._warn = warn
        self._fold = Fold(log)

    def scope(self, watermark: int = LARGEST_SEQ) -> tuple[Topology, int]:
        """The topology that holds at a watermark, and the `seq` after which signals count."""
        if self._topology:
            return self._topology, 0
        seq, run = self._latest_run(watermark)
        return (topology_of(run.topology, f"{self.log.place}: seq {seq}"), seq) if run else (DEFAULT, 0)

    def cascade(self, at: int | None = None) -> Cascade:
        with self.log.transaction(is_writing=True):
            watermark = watermark_at(self.log, at)
            return self._cascade(self._fold, *self.scope(watermark), watermark)

    def run(self, readings: Mapping[str, tuple[str, float]], topology: Topology) -> Cascade:
        """Logs one run of `meshhub verdict`: its signals, and a cascade over only those.

        `readings` maps each device to a class and a value. The signals get the run's number as their `device_seq`.
        """
        with self.log.transaction(is_writing=True):
            _, previous = self._latest_run(LARGEST_SEQ)
            number = previous.run + 1 if previous else 1
            # Signals that were appended from a file may already use this number.
            while any(is_taken(self.log, device, number) for device in readings):
                number += 1
            self.log.append_events([{"kind": RUN_STARTED, "run": number, "topology": msgspec.to_builtins(topology)}])
            after = self.log.head
            signals = [Signal(device, *reading, number) for device, reading in readings.items()]
            append_signals(self.log, [Batch(signals)])
            # This uses a new fold, because the shared one would remember these signals even if they were rolled back.
            return self._cascade(Fold(self.log), topology, after, self.log.head)

    def _cascade(self, fold: Fold, topology: Topology, after: int, watermark: int) -> Cascade:
        folded = fold.over(topology, after, watermark)
        cascade = derive(topology, folded.by_agent, after=after, watermark=watermark, first_seq=self.log.head + 1)
        self.log.append_events(cascade.events)
        if folded.unread and self._warn:
            classes = ", ".join(map(shown, list(folded.unread)[:5])) + (", ..." if len(folded.unread) > 5 else "")
            self._warn(f"no agent reads the signals of class {classes}")
        return cascade

    def _latest_run(self, watermark: int) -> tuple[int, _RunStarted | None]:
        with self.log.transaction():
            found = self.log.database.execute(_LATEST_RUN, (watermark,)).fetchone()
        return (found[0], self.log.decoded(found[1], _RunStarted)) if found else (0, None)
