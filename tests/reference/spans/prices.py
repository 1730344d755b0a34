"""What a model call cost, and which price says so."""

from datetime import UTC, date, datetime
from decimal import Decimal

import genai_prices


def priced(call, configured):
    """The cost and its source. `configured` is the `prices` table of the settings."""
    figures = {"input": 0, "output": 0, "cache_read": 0, "cache_write": 0} | call.figures
    started = datetime.fromtimestamp(call.span.start // 10**9, UTC)
    names = [call.model, call.span.get("gen_ai.request.model")]
    prices = [price for name in names if (price := _price_on(started.date(), configured.get(name, [])))]
    if prices and any(call.counts):
        return _at(prices[0], figures), "config"
    if "cost" in figures:
        return Decimal(str(figures["cost"])), "span"
    if call.model and any(call.counts):
        usage = genai_prices.Usage(**{f"{name}_tokens": count for name, count in figures.items()})
        try:
            return genai_prices.calc_price(
                usage, call.model, genai_request_timestamp=started
            ).total_price, "genai-prices"
        except LookupError:
            pass
    return Decimal(0), "unpriced"


def _price_on(day, prices):
    """Of one model's prices, the newest that had begun on that day, or None."""
    begun = [each for each in (prices if isinstance(prices, list) else [prices]) if each.get("from", date.min) <= day]
    return max(begun, key=lambda each: each.get("from", date.min), default=None)


def _at(price, figures):
    tokens = {
        "input": figures["input"] - figures["cache_read"] - figures["cache_write"],
        "output": figures["output"],
        "cache-read": figures["cache_read"],
        "cache-write": figures["cache_write"],
    }
    return sum(count * Decimal(str(price.get(name, price["input"]))) for name, count in tokens.items()) / 10**6
