"""Prints values as JavaScript does, so that messages have the same text as those of `agboss hub`."""

import json
import math
from decimal import Decimal
from typing import Any


def number_text(number: float) -> str:
    """The shortest digits that give the same double, with an exponent only from 1e21 up and below 1e-6."""
    double = float(Decimal(number))  # `float` alone refuses an integer that JavaScript reads as Infinity
    if not math.isfinite(double):
        return json.dumps(double)
    if double == 0:
        return "0"
    shortest = repr(double).removesuffix(".0")
    return format(Decimal(shortest), "f" if 1e-6 <= abs(double) < 1e21 else "e")


def json_text(value: Any, *, sort_keys: bool = False) -> str:
    """Compact JSON. With `sort_keys`, equal values have equal text: `1` and `1.0` do, `1` and `true` do not."""
    if isinstance(value, list):
        return "[" + ",".join([json_text(item, sort_keys=sort_keys) for item in value]) + "]"
    if isinstance(value, dict):
        keys = sorted(value) if sort_keys else value
        return "{" + ",".join([f"{json_text(key)}:{json_text(value[key], sort_keys=sort_keys)}" for key in keys]) + "}"
    return number_text(value) if type(value) in (int, float) else json.dumps(value, ensure_ascii=False)
