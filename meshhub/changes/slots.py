"""A subject's sums for each slot of time, as `sql/changes/slots.sql` gives them, and the series made of them."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from meshhub.changes.series import Series
from meshhub.engine.engine import Engine
from meshhub.model.changes import Figure


class Subject(NamedTuple):
    """An application's executions, or its calls of one dependency."""

    application: str
    dependency: str = ""

    @property
    def failure_figure(self) -> Figure:
        return "dependencyFailureRate" if self.dependency else "failureRate"

    @property
    def duration_figure(self) -> Figure:
        return "dependencyP95Ms" if self.dependency else "p95DurationMs"


class Signal(NamedTuple):
    """`name` is that of a column in `sql/marts/signals.sql`. A change in the series may be one in any of `figures`."""

    subject: Subject
    name: str
    figures: Sequence[Figure]
    series: Series


class Slots(NamedTuple):
    """Each field has a number for each slot that holds an execution, oldest first.

    The fields are filled by position, so they must be in the order of the columns in `sql/changes/slots.sql`.
    """

    first_ms: Sequence[int]
    last_ms: Sequence[int]
    executions: Sequence[int]
    ended: Sequence[int]
    failed: Sequence[int]
    timed: Sequence[int]
    duration_scores: Sequence[int]
    duration_squares: Sequence[int]
    slow: Sequence[int]
    priced: Sequence[int]  # The executions that have a spend score.
    spend_scores: Sequence[int]
    spend_squares: Sequence[int]
    known: Sequence[int]  # The executions whose spend is known. `levels.sql` calls these `priced`.
    dear: Sequence[int]
    micro_usd: Sequence[int]
    commonest: Sequence[int]

    @property
    def has_several_workflows(self) -> bool:
        return sum(self.commonest) < sum(self.executions)

    def failures(self) -> Series:
        return Series(self.first_ms, self.ended, self.failed)

    def signals(self, subject: Subject) -> Iterator[Signal]:
        """Duration and spend have two each: the usual execution's, and the share above the 95th percentile.

        The last is the share of the commonest workflow, by which any of an application's figures can move.
        """
        failure, duration = subject.failure_figure, subject.duration_figure
        spend: Figure = "spendPerExecutionUsd"
        columns: list[tuple[str, list[Figure], tuple[Sequence[int], ...]]] = [
            ("failure", [failure], (self.ended, self.failed)),
            ("duration_score", [duration], (self.timed, self.duration_scores, self.duration_squares)),
            ("slow", [duration], (self.ended, self.slow)),
            ("spend_score", [spend], (self.priced, self.spend_scores, self.spend_squares)),
            ("dear", [spend], (self.known, self.dear)),
        ]
        if self.has_several_workflows and not subject.dependency:
            columns.append(("commonest", [failure, duration, spend], (self.executions, self.commonest)))
        for name, figures, sums in columns:
            if any(sums[-1]):
                yield Signal(subject, name, figures, Series(self.first_ms, *sums))

    def start_of(self, position: int) -> int:
        """Past the last slot, the moment after its last start."""
        return self.first_ms[position] if position < len(self.first_ms) else self.last_ms[-1] + 1

    def executions_between(self, from_ms: int, until_ms: int) -> int:
        return sum(self.executions[bisect_left(self.first_ms, from_ms) : bisect_left(self.first_ms, until_ms)])


def read_slots(engine: Engine) -> dict[Subject, Slots]:
    return {
        Subject(application, dependency): Slots(*zip(*sorted(zip(*lists, strict=True)), strict=True))
        for application, dependency, *lists in engine.tuples("changes/slots")
    }
