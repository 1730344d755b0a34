"""The changes in an application's figures, what else happened at the same time, and its figures by day."""

from typing import Literal

import msgspec

from meshhub.common.value import Value
from meshhub.model.explanations import DURATION, FAILURE_RATE, SPEND, Explanation
from meshhub.model.explanations import Level as Level

Figure = Literal[
    "failureRate", "p95DurationMs", "spendPerExecutionUsd", "traffic", "dependencyFailureRate", "dependencyP95Ms"
]
EventKind = Literal["version", "config", "prompt", "model", "tenant", "cause", "mix"]

# Maps a figure that can change to the figure whose `Explanation` accounts for it. Other changes get no explanation.
# A change in p95 is explained by the mean duration, which can be split into parts. One in the tail may get no slice.
FIGURES_OF_CHANGES = {"failureRate": FAILURE_RATE, "p95DurationMs": DURATION, "spendPerExecutionUsd": SPEND}


class Coincidence(Value, frozen=True, kw_only=True):
    """Something else that happened near a change, such as a new version. A new tenant or cause has no `from_`."""

    kind: EventKind
    application: str
    from_: str | None = msgspec.field(default=None, name="from")
    to: str | None = None
    at: str


class Change(Value, frozen=True, kw_only=True):
    """A figure of one application that moved from `before` to `after`. If it later moved back, `ended_at` says when.

    `source` is set if another application's change explains this one. For the two figures of dependencies, `dependency`
    names the model, tool, database, queue or host.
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
        """Whether the figure moved only because the workflows' shares of the traffic did.

        That never counts as worse.
        """
        return any(each.kind == "mix" for each in self.coincides)


class DayFigures(Value, frozen=True, kw_only=True):
    """The figures of one application's root executions on one UTC day. `versions` are in order of first start."""

    day: str
    executions: int
    failed: int
    p95_duration_ms: int | None = None
    own_spend_usd: float
    versions: list[str]
