"""The prices of model calls: those of `--config`, and the table that comes with the `genai-prices` package.

The package is slow to import, so that waits until a call has no other price. It is never asked to update itself.
"""

import contextlib
import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time
from functools import partial
from typing import TYPE_CHECKING, Any

from meshhub.common.config import Config
from meshhub.common.fingerprint import installed_release
from meshhub.formats.contract import Given, Queries

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, ModelPrice, Provider

_KINDS = ("input", "output", "cache_read", "cache_write")
# Several rows may fit a call's time and its number of input tokens. The one with the lowest `preference` is used.
_LISTED_PRICES = {
    **dict.fromkeys(("model", "requested_model", "provider", "service_tier"), "varchar"),
    "preference": "bigint",
    "since": "timestamp",
    "from_time": "time",
    "until_time": "time",
    "above_tokens": "bigint",
    **dict.fromkeys(_KINDS, "double"),  # dollars for a million tokens
    "request": "double",  # dollars for a million requests
}
# A model that runs on one's own machine may have the name of a hosted one, and not its price.
_LOCAL = re.compile(
    r"(ollama|vllm|hosted_vllm|lm[_-]?studio|llama[._-]?cpp|llamafile|gpt4all|localai|sglang)([._/-]|$)"
)
_BEDROCK_ID = re.compile(
    r"(?:.*/)?((?:[a-z-]{2,6}\.)?(?:anthropic|amazon|meta|mistral|cohere|ai21|deepseek|openai|qwen|writer)\..+)"
)
_LONG_AGO = date(1970, 1, 1)


def given_prices(config: Config) -> Given:
    """The prices of `--config` as tables. Each price applies until the next one of the same model begins."""
    columns = {"model": "varchar", "since": "timestamptz", "until": "timestamptz"}
    rows = []
    for model, prices in sorted(config.prices.items()):
        starts = [each.since or "-infinity" for each in prices]
        for price, since, until in zip(prices, starts, [*starts[1:], "infinity"], strict=True):
            rows.append((model, since, until, *(getattr(price, kind) for kind in _KINDS)))
    return {
        "prices": (columns | {f"{kind}_usd_per_million": "double" for kind in _KINDS}, rows),
        "price_list": ({"stamp": "varchar"}, [(_price_list_stamp(),)]),
    }


def _price_list_stamp() -> str:
    """Names the installed release of genai-prices, so that cached answers are not reused after it is upgraded."""
    return installed_release("genai_prices")


def provide_listed_prices(queries: Queries) -> None:
    queries.provide_rows("listed_prices", _LISTED_PRICES, partial(_listed_prices, queries))


def _listed_prices(queries: Queries) -> Iterator[tuple[Any, ...]]:
    """Yields the list prices of the models that need one.

    The requested model is tried second, since the model that answered may have a deployment's own name.
    """
    for call in queries.tuples("sources/otlp/models_to_price"):
        model, requested_model, provider, service_tier = call
        if any(_LOCAL.match(name.lower()) for name in (provider, model, requested_model) if name):
            continue
        if found := _find(model, provider) or (requested_model and _find(requested_model, provider)):
            seller, listed = found
            # A seller's tiers do not hold for a model that it only takes over from another's list.
            has_tiers = service_tier and any(listed is each for each in seller.models)
            offers = _offers(listed, {"service_tier": service_tier} if has_tiers else None)
            yield from ((*call, preference, *offer) for preference, offer in enumerate(offers))


def _find(model: str, provider: str | None) -> "tuple[Provider, ModelInfo] | None":
    """Looks up a model in several ways, since frameworks often give a wrong provider or prefix it to the model."""
    from genai_prices.data_snapshot import get_snapshot

    model = model.removeprefix("models/")
    attempts = [(bedrock_id[1], "aws")] if (bedrock_id := _BEDROCK_ID.fullmatch(model)) else []
    # Under `litellm` the package reads `openai/gpt-4o` and `gpt-4o` alike.
    for name, provider_id in (*attempts, (model, provider), (model, "litellm")):
        with contextlib.suppress(LookupError):
            return get_snapshot().find_provider_model(name, None, provider_id, None)
    return None


def _offers(model: "ModelInfo", context: Any) -> Iterator[tuple[Any, ...]]:
    """Yields a model's prices for each date on which a price began, the latest first, and for each time of day."""
    conditional = [*(model.prices if isinstance(model.prices, list) else ()), *(model.price_variants or ())]
    constraints = [each.constraint for each in conditional]
    days = {_LONG_AGO, *(getattr(each, "start_date", _LONG_AGO) for each in constraints)}
    bounds = (getattr(each, name, time()) for each in constraints for name in ("start_time", "end_time"))
    hours = sorted({time(), *(each.replace(tzinfo=None) for each in bounds)})
    for day in sorted(days, reverse=True):
        for start, end in zip(hours, [*hours[1:], time()], strict=True):
            price = model.get_prices(datetime.combine(day, start, UTC), context)
            fee = float(getattr(price, "requests_kcount", None) or 0) * 1000
            yield from ((str(day), str(start), str(end), *tier, fee) for tier in _tiers(price))


def _tiers(price: "ModelPrice") -> Iterator[tuple[Any, ...]]:
    """Yields a price's tiers, the highest first.

    A call whose input is above a tier's start pays its rates on all tokens.
    """
    rates: list[Any] = [getattr(price, f"{kind}_mtok", None) for kind in _KINDS]
    if not any(vars(price).values()):  # a free model
        rates = [0, 0, None, None]
    starts = {tier.start for rate in rates for tier in getattr(rate, "tiers", ())}
    for start in sorted({-1, *starts}, reverse=True):
        yield start, *(_rate_above(start, rate) for rate in rates)


def _rate_above(start: int, rate: Any) -> float | None:
    reached = [tier.price for tier in getattr(rate, "tiers", ()) if tier.start <= start]
    return None if rate is None else float(reached[-1] if reached else getattr(rate, "base", rate))
