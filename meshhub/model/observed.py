"""What the records and traces show: calls between applications, each application's health, and its model steps."""

import msgspec

from meshhub.common.value import Value
from meshhub.model.causes import CauseCount
from meshhub.model.declared import Suite

# What a model step needs to be a candidate for plain code. The SQL is given the same values.
LEAST_CANDIDATE_CALLS = 50
LEAST_CANDIDATE_STABILITY_PERCENT = 95


class Edge(Value, frozen=True):
    """The calls from one application to another. `p95_duration_ms` is `None` if none of them was timed."""

    from_: str = msgspec.field(name="from")
    to: str
    calls: int
    workflows: list[str]
    tools: list[str]
    failed_calls: int
    p95_duration_ms: int | None = None


class Usage(Value, frozen=True):
    """How often a consumer called a contract's tools.

    Without records of the consumer it is unknown, and has no counts.
    """

    is_known: bool
    calls: int | None = None
    failed_calls: int | None = None
    last_seen_at: str | None = None


class DaySpend(Value, frozen=True):
    day: str
    usd: float


class RecordHealth(Value, frozen=True):
    """The figures of one application's root executions. The first and last start give the period that they cover."""

    executions: int
    failed: int
    cancelled: int
    paused: int
    failure_rate: float
    error_codes: dict[str, int]
    spend_usd: float  # This includes what the applications that it called billed it, so never add it up over several.
    spend_by_day: list[DaySpend]  # The same spend, by day.
    first_started_at: str
    last_started_at: str
    p95_duration_ms: int | None = None
    p50_duration_ms: int | None = None
    p95_active_ms: int | None = None  # This leaves out the time spent waiting for a person.
    causes: list[CauseCount] | None = None
    own_spend_usd: float | None = None  # This leaves out what other records count too, and so adds up to the bill.
    unpriced_calls: int | None = None


class RadarRow(Value, frozen=True, kw_only=True):
    """One model step. `calls` counts its visits, and `saved_usd` is what reusing first decisions would have saved.

    `cautions` are reasons to distrust `is_candidate`: `failing` and `few-repeats`.
    """

    application: str
    workflow: str
    component: str
    kind: str
    calls: int
    spend_usd: float
    stability: float | None = None
    repeated_inputs: int
    repeated_calls: int
    pass_hat_k: bool | None = None
    score: float
    is_candidate: bool
    executions: list[str]
    failed_calls: int
    saved_usd: float
    cautions: list[str]

    @property
    def caution_words(self) -> list[str]:
        """Each caution with the figures behind it."""
        words = {
            "failing": f"{self.failed_calls} of {self.calls} calls failed",
            "few-repeats": f"only {self.repeated_calls} of {self.calls} calls had a repeated input",
        }
        return [f"{each} ({words[each]})" for each in self.cautions]


class Health(Value, frozen=True, kw_only=True):
    """One application's figures and eval suites. `records` is None if it has no executions among the inputs."""

    application: str
    records: RecordHealth | None = None
    suites: list[Suite]
