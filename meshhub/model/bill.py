"""What the month will cost, and what could be saved."""

from typing import Literal, NamedTuple

from meshhub.common.value import Value

SavingKind = Literal["failed-requests", "loops", "lost-cache", "repeated-inputs"]


class Forecast(Value, frozen=True, kw_only=True):
    """For a UTC month such as `2026-10`. With `unpriced_calls`, the true amounts are higher."""

    month: str
    spent_usd: float
    expected_usd: float
    low_usd: float
    high_usd: float
    unpriced_calls: int | None = None


class Outlook(NamedTuple):
    """The forecast, or else the reason why there is none."""

    forecast: Forecast | None
    why_none: str | None = None


class Saving(Value, frozen=True, kw_only=True):
    """`usd` could have been saved over the period, which makes `monthly_usd` in 30 days. Savings may overlap.

    `executions` counts the failed requests, the executions concerned, or the visits that repeated an input.
    """

    kind: SavingKind
    application: str
    workflow: str
    step: str | None = None
    usd: float
    monthly_usd: float | None = None
    executions: int
    examples: list[str]
