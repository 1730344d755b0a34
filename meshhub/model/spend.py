"""What the mesh cost, with each dollar counted once, what the month will cost, and what could be saved."""

import functools
from typing import Any, Literal, NamedTuple, cast

import msgspec

from meshhub.common.dimensions import DIMENSIONS
from meshhub.common.value import Value

SPEND_KEYS = (*DIMENSIONS, "step", "day", "month")  # Spend can also be grouped by the key of any attribute.

SavingKind = Literal["failed-requests", "loops", "lost-cache", "repeated-inputs"]


class Spend(Value, frozen=True):
    """The total spend, and the four parts that add up to it.

    The true total is higher if there are `unpriced_calls` or the traces are sampled. It may be lower by up to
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
    """The spend of one group. A key is None if the spend was not grouped by it, or this group has no value for it.

    `entry` is the workflow of `entry_application` at which the requests came in.
    """

    application: str | None = None
    team: str | None = None
    tenant: str | None = None
    workflow: str | None = None
    model: str | None = None
    day: str | None = None
    entry: str | None = None
    entry_application: str | None = None
    version: str | None = None
    config: str | None = None
    prompt: str | None = None
    caller: str | None = None
    user: str | None = None
    session: str | None = None
    environment: str | None = None
    step: str | None = None
    month: str | None = None
    usd: float
    share: float
    executions: int
    unpriced_calls: int

    def __getitem__(self, key: str) -> Any:
        """The value under a key of its JSON, which is how an attribute such as `cloud.region` is reached."""
        fields = dict(zip(self.__struct_encode_fields__, self.__struct_fields__, strict=True))
        return getattr(self, fields.get(key, key))


@functools.lru_cache(100)
def row_type_with(attributes: tuple[str, ...]) -> type[SpendRow]:
    """A `SpendRow` with the fields `attribute_0` and so on, which JSON shows under the attributes' own keys."""
    if not attributes:
        return SpendRow
    names = {f"attribute_{number}": key for number, key in enumerate(attributes)}
    fields = [(name, str | None, msgspec.field(default=None, name=key)) for name, key in names.items()]
    return cast(type[SpendRow], msgspec.defstruct("SpendRow", fields, bases=(SpendRow,), frozen=True, kw_only=True))


class GroupedSpend(Value, frozen=True):
    """Spend in groups, the most expensive first. Every grouping has the same total."""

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
    """The usual groupings of spend, which one query gives together. Each lists the most expensive row first."""

    total: Spend
    by_application: list[SpendRow]
    by_day: list[SpendRow]
    by_application_and_day: list[SpendRow]
    by_team: list[SpendRow]
    by_entry: list[SpendRow]


class Forecast(Value, frozen=True, kw_only=True):
    """The expected spend of a UTC month such as `2026-10`. With `unpriced_calls`, the true amounts are higher."""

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
    """Money that could have been saved: `usd` over the period, or `monthly_usd` in 30 days. Savings may overlap.

    Depending on `kind`, `executions` counts failed requests, affected executions, or visits that repeated an input.
    """

    kind: SavingKind
    application: str
    workflow: str
    step: str | None = None
    usd: float
    monthly_usd: float | None = None
    executions: int
    examples: list[str]
