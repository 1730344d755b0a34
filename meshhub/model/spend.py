"""What the mesh cost, with each dollar counted once."""

from typing import NamedTuple

from meshhub.common.value import Value

SPEND_KEYS = ("application", "team", "tenant", "workflow", "model", "day", "entry")


class Spend(Value, frozen=True):
    """The four parts after `total_usd` add up to it.

    With unpriced calls, or if it `is_sampled`, the true total is higher. It may be lower by up to
    `possible_overlap_usd`.
    """

    total_usd: float
    models_usd: float
    tools_usd: float
    unmatched_bills_usd: float
    untraced_usd: float
    unpriced_calls: int
    possible_overlap_usd: float
    is_sampled: bool | None = None


class SpendRow(Value, frozen=True, kw_only=True):
    """The own spend of one group. A key is `None` if it was not asked for, or if this spend has none.

    `entry` is the workflow of `entry_application` at which the request came in.
    """

    application: str | None = None
    team: str | None = None
    tenant: str | None = None
    workflow: str | None = None
    model: str | None = None
    day: str | None = None
    entry: str | None = None
    entry_application: str | None = None
    usd: float
    share: float
    executions: int
    unpriced_calls: int


class GroupedSpend(Value, frozen=True):
    """The dearest row comes first. Every grouping has the same total."""

    total_usd: float
    rows: list[SpendRow]


class ModelSpend(NamedTuple):
    """One application's calls of one model. `model` is `None` for calls that name none."""

    application: str
    model: str | None
    calls: int
    unpriced_calls: int
    input_tokens: int
    output_tokens: int
    usd: float


class Ledger(NamedTuple):
    """The groupings that one pass over the executions gives, each with the dearest row first."""

    total: Spend
    by_application: list[SpendRow]
    by_day: list[SpendRow]
    by_application_and_day: list[SpendRow]
    by_team: list[SpendRow]
    by_entry: list[SpendRow]
