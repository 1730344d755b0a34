"""Money adds up: every spend is the sum of its trace, and an execution's trace holds its steps' and children's."""

from typing import Any

from benchmarks.generate.draws import Draws
from benchmarks.generate.mesh import Model

Json = dict[str, Any]

_CATEGORIES = dict.fromkeys(("agents", "routing", "guards", "review", "tools", "compaction", "retrieval"), 0.0)
_CACHED_PRICE = 0.1


def model_call(
    draws: Draws, caller: str, model: Model, category: str, token_growth: float = 1, cached_share: float | None = None
) -> Json:
    is_routing = category == "routing"
    tokens_in, tokens_out = draws.around(1400 if is_routing else 3200), draws.around(20 if is_routing else 380)
    tokens_in, tokens_out = int(tokens_in * token_growth), int(tokens_out * token_growth)
    cached = tokens_in // 2 if draws.chance(0.3) else 0
    if cached_share is not None:
        cached = int(tokens_in * cached_share)
    millionths = (tokens_in - cached + cached * _CACHED_PRICE) * model.usd_per_million_in
    millionths += tokens_out * model.usd_per_million_out
    return {
        "caller": caller,
        "model": model.name,
        "inputTokens": tokens_in,
        "outputTokens": tokens_out,
        "cacheReadTokens": cached,
        "cacheWriteTokens": 0,
        "costUsd": _usd(millionths / 1e6),
        "costSource": "provider",
        "provider": model.provider,
        "category": category,
    }


def charge(caller: str, payee: str, usd: float) -> Json:
    """A tool's fee, or the bill of a remote execution."""
    return {
        "caller": caller,
        "model": payee,
        "inputTokens": 0,
        "outputTokens": 0,
        "cacheReadTokens": 0,
        "cacheWriteTokens": 0,
        "costUsd": usd,
        "costSource": "tool",
        "category": "tools",
    }


def spend(trace: list[Json]) -> Json:
    total = 0.0
    calls = tokens_in = tokens_out = cached = 0
    by_caller: dict[str, float] = {}
    by_model: dict[str, float] = {}
    by_provider: dict[str, float] = {}
    by_category = _CATEGORIES.copy()
    for line in trace:
        usd = line["costUsd"]
        total += usd
        _add(by_caller, line["caller"], usd)
        _add(by_category, line["category"], usd)
        _add(by_model, line["model"], usd)
        if "provider" in line:
            _add(by_provider, line["provider"], usd)
            calls += 1
            tokens_in += line["inputTokens"]
            tokens_out += line["outputTokens"]
            cached += line["cacheReadTokens"]
    return {
        "totalUsd": _usd(total) or 0,  # JavaScript writes a zero with no decimals
        "calls": calls,
        "unknownCalls": 0,
        "inputTokens": tokens_in,
        "outputTokens": tokens_out,
        "cacheReadTokens": cached,
        "cacheWriteTokens": 0,
        "totalTokens": tokens_in + tokens_out,
        "byCaller": by_caller,
        "byCategory": {category: usd or 0 for category, usd in by_category.items()},
        "byModel": by_model,
        "byProvider": by_provider,
        "trace": trace,
    }


def _add(totals: dict[str, float], key: str, usd: float) -> None:
    so_far = totals.get(key)
    totals[key] = _usd(so_far + usd) if so_far else usd


def _usd(amount: float) -> float:
    return int(amount * 1e6 + 0.5) / 1e6


NO_SPEND = spend([])
