"""Prices from the table that comes with the `genai-prices` package, for the calls that nothing else gives one.

The package is slow to import, so that waits until there is such a call. It is never asked to update itself.
"""

import contextlib
import importlib.util
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from meshhub.common.sql_files import sql_text
from meshhub.engine.engine import Engine

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, ModelPrice

_KINDS = ("input", "output", "cache_read", "cache_write")
# Of the rows that hold at a call's time and for its input tokens, that with the lowest `preference` counts.
LISTED_PRICES = {
    "model": "varchar",
    "provider": "varchar",
    "preference": "bigint",
    "since": "timestamp",
    "from_time": "time",
    "until_time": "time",
    "above_tokens": "bigint",
    **dict.fromkeys(_KINDS, "double"),  # dollars for a million tokens
}


def price_list_stamp() -> str:
    """Differs once another release of the package is installed, so that no cached answer outlives its prices."""
    spec = importlib.util.find_spec("genai_prices")
    return f"{spec.origin}:{os.stat(spec.origin).st_ctime_ns}" if spec and spec.origin else ""  # noqa: PTH116


def listed_prices(engine: Engine) -> Iterator[tuple[Any, ...]]:
    """The rows of `LISTED_PRICES`."""
    query = sql_text("sources/otlp/models_to_price")
    with engine.connection(query) as connection:
        wanted = connection.execute(query).fetchall()
    for model, provider in wanted:
        if listed := _find(model, provider):
            for preference, offer in enumerate(_offers(listed)):
                yield model, provider, preference, *offer


def _find(model: str, provider: str | None) -> "ModelInfo | None":
    """Frameworks often give their own name as the provider's, or put the provider's before the model's."""
    from genai_prices.data_snapshot import get_snapshot

    for provider_id in (provider, "litellm"):  # under which the package reads `openai/gpt-4o` and `gpt-4o` alike
        with contextlib.suppress(LookupError):
            return get_snapshot().find_provider_model(model, None, provider_id, None)[1]
    return None


def _offers(model: "ModelInfo") -> Iterator[tuple[Any, ...]]:
    """A later price comes before an earlier one, and the first also holds where no other does."""
    conditional = model.prices if isinstance(model.prices, list) else []
    for each in reversed(conditional):
        since = getattr(each.constraint, "start_date", "-infinity")
        hours = [str(getattr(each.constraint, name, "00:00:00"))[:8] for name in ("start_time", "end_time")]
        yield from ((str(since), *hours, *tier) for tier in _tiers(each.prices))
    first = model.prices[0].prices if isinstance(model.prices, list) else model.prices
    yield from (("-infinity", "00:00:00", "00:00:00", *tier) for tier in _tiers(first))


def _tiers(price: "ModelPrice") -> Iterator[tuple[Any, ...]]:
    """The highest first. A tier's rates hold for all tokens of a call whose input is above its start."""
    rates: list[Any] = [getattr(price, f"{kind}_mtok", None) for kind in _KINDS]
    if not any(vars(price).values()):  # a free model
        rates = [0, 0, None, None]
    starts = {tier.start for rate in rates for tier in getattr(rate, "tiers", ())}
    for start in sorted({-1, *starts}, reverse=True):
        yield start, *(_rate_above(start, rate) for rate in rates)


def _rate_above(start: int, rate: Any) -> float | None:
    reached = [tier.price for tier in getattr(rate, "tiers", ()) if tier.start <= start]
    return None if rate is None else float(reached[-1] if reached else getattr(rate, "base", rate))
