"""When an application's figures moved, what else happened then, and its figures by day."""

from typing import Literal

import msgspec

from meshhub.common.value import Value
from meshhub.model.explanations import DURATION, FAILURE_RATE, SPEND, Explanation
from meshhub.model.explanations import Level as Level

Figure = Literal[
    "failureRate", "p95DurationMs", "spendPerExecutionUsd", "traffic", "dependencyFailureRate", "dependencyP95Ms"
]
EventKind = Literal["version", "config", "prompt", "model", "tenant", "cause", "mix"]

# The figure that explains each of these. A change in any other has no explanation.
FIGURES_OF_CHANGES = {"failureRate": FAILURE_RATE, "p95DurationMs": DURATION, "spendPerExecutionUsd": SPEND}


class Coincidence(Value, frozen=True, kw_only=True):
    """Something else that happened near a change. A tenant or a cause that is new has `to` alone."""

    kind: EventKind
    application: str
    from_: str | None = msgspec.field(default=None, name="from")
    to: str | None = None
    at: str


class Change(Value, frozen=True, kw_only=True):
    """`ended_at` marks an incident that passed. `source` is the application whose own change explains this one.

    `dependency` names the model, tool, database, queue or host that a `dependency…` figure is about.
    """

    application: str
    figure: Figure
    dependency: str | None = None
    at: str
    ended_at: str | None = None
    before: Level
    after: Level
    is_worse: bool
    coincides: list[Coincidence]
    source: str | None = None
    explanation: Explanation | None = None

    def overlaps(self, other: "Change") -> bool:
        return all(one.ended_at is None or two.at < one.ended_at for one, two in ((self, other), (other, self)))

    @property
    def is_mix(self) -> bool:
        """Whether only the shares of the workflows moved, which is never worse."""
        return any(each.kind == "mix" for each in self.coincides)


class DayFigures(Value, frozen=True, kw_only=True):
    """One application's root executions that started on one UTC day. `versions` go by their first start that day."""

    day: str
    executions: int
    failed: int
    p95_duration_ms: int | None = None
    own_spend_usd: float
    versions: list[str]
