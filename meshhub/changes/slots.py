"""An application's sums for each slot of time, as `sql/changes/slots.sql` gives them, and the series made of them."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from meshhub.changes.series import Series
from meshhub.engine.engine import Engine
from meshhub.model.changes import Figure


class Slots(NamedTuple):
    """Each field has a number for each slot that holds an execution, oldest first."""

    first_ms: Sequence[int]
    last_ms: Sequence[int]
    executions: Sequence[int]
    ended: Sequence[int]
    failed: Sequence[int]
    timed: Sequence[int]
    duration_scores: Sequence[int]
    duration_squares: Sequence[int]
    slow: Sequence[int]
    priced: Sequence[int]
    spend_scores: Sequence[int]
    spend_squares: Sequence[int]
    known: Sequence[int]
    dear: Sequence[int]
    micro_usd: Sequence[int]

    def failures(self) -> Series:
        return Series(self.first_ms, self.ended, self.failed)

    def signals(self) -> list[tuple[Figure, Series]]:
        """Duration and spend have two each: the usual execution's, and the share above the 95th percentile."""
        return [
            ("failureRate", self.failures()),
            ("p95DurationMs", Series(self.first_ms, self.timed, self.duration_scores, self.duration_squares)),
            ("p95DurationMs", Series(self.first_ms, self.ended, self.slow)),
            ("spendPerExecutionUsd", Series(self.first_ms, self.priced, self.spend_scores, self.spend_squares)),
            ("spendPerExecutionUsd", Series(self.first_ms, self.known, self.dear)),
        ]

    def start_of(self, position: int) -> int:
        """Past the last slot, the moment after its last start."""
        return self.first_ms[position] if position < len(self.first_ms) else self.last_ms[-1] + 1

    def executions_between(self, from_ms: int, until_ms: int) -> int:
        return sum(self.executions[bisect_left(self.first_ms, from_ms) : bisect_left(self.first_ms, until_ms)])


def read_slots(engine: Engine) -> dict[str, Slots]:
    return {
        application: Slots(*zip(*sorted(zip(*lists, strict=True)), strict=True))
        for application, *lists in engine.tuples("changes/slots")
    }
