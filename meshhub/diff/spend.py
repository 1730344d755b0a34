"""Splits the change in each application's own spend into parts that add up to it."""

from typing import NamedTuple

from meshhub.common.value import Value
from meshhub.dataset import Dataset

_DIGITS = 12  # of money, as in the SQL


class SpendChange(Value, frozen=True, kw_only=True):
    """The four parts after `change_usd` add up to it. With unpriced calls, a side's true amount is higher.

    `executions_usd` is the change in executions at the old spend for each. `tokens_usd` is the change in tokens for
    each at the old price. `price_usd` is the change in the mean price of a token, as by another model. `other_usd` is
    the change, for each execution, in what is not tokens: tools, bills and spend with no trace line.
    """

    application: str
    old_usd: float
    new_usd: float
    change_usd: float
    executions_usd: float
    tokens_usd: float
    price_usd: float
    other_usd: float
    old_unpriced_calls: int
    new_unpriced_calls: int


class _Use(NamedTuple):
    executions: int = 0
    usd: float = 0.0
    unpriced_calls: int = 0
    tokens: float = 0.0
    models_usd: float = 0.0


def compare_spend(old_hub: Dataset, new_hub: Dataset) -> list[SpendChange]:
    """The change for each application that spent anything on either side, with the largest rise first."""
    olds, news = _uses(old_hub), _uses(new_hub)
    changes = [_split(name, olds.get(name, _Use()), news.get(name, _Use())) for name in sorted(olds | news)]
    return sorted((each for each in changes if each.old_usd or each.new_usd), key=lambda each: -each.change_usd)


def _uses(dataset: Dataset) -> dict[str, _Use]:
    models = {name: sums for name, *sums in dataset.engine.tuples("diff/priced_tokens")}
    return {
        row.application: _Use(row.executions, row.usd, row.unpriced_calls, *models.get(row.application, ()))
        for row in dataset.ledger.by_application
        if row.application is not None
    }


def _split(application: str, old: _Use, new: _Use) -> SpendChange:
    change, tokens, price = new.usd - old.usd, 0.0, 0.0
    growth = new.executions / old.executions if old.executions else 0
    executions = old.usd * (growth - 1) if old.executions else change
    if old.tokens and new.tokens:
        old_price = old.models_usd / old.tokens
        tokens, price = (new.tokens - old.tokens * growth) * old_price, new.models_usd - new.tokens * old_price
    elif old.executions and (old.tokens or new.tokens):
        tokens = new.models_usd - old.models_usd * growth
    parts = {"change": change, "executions": executions, "tokens": tokens, "price": price}
    parts["other"] = change - executions - tokens - price
    return SpendChange(
        application=application,
        old_usd=old.usd,
        new_usd=new.usd,
        old_unpriced_calls=old.unpriced_calls,
        new_unpriced_calls=new.unpriced_calls,
        **{f"{name}_usd": round(usd, _DIGITS) + 0 for name, usd in parts.items()},
    )
