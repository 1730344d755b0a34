"""Checks the fields of a JSON value. No type is converted to another, except that `2.0` counts as a whole number."""

import json
import math
from typing import Any

from meshhub.common.text import well_formed
from meshhub.signals.events import LARGEST_SEQ, Signal
from meshhub.signals.reading.text import schema_fault

_LARGEST_EXACT_FLOAT = 2**53


def parsed(text: str | bytes, place: str) -> Any:
    """Parses JSON. NaN is accepted here, so that the later check can name the field that holds it."""
    try:
        return json.loads(text)
    except RecursionError:
        raise schema_fault(f"{place} nests too deeply") from None
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at')} at character {error.pos + 1}"
        raise schema_fault(f"{place} is not JSON ({cause})") from None
    except UnicodeDecodeError:
        raise schema_fault(f"{place} is not UTF-8") from None
    except ValueError:
        raise schema_fault(f"{place} holds a number with thousands of digits") from None


def object_of(value: Any, place: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise schema_fault(f"{place} is not an object")
    return value


def signal_of(value: Any, place: str) -> Signal:
    fields = object_of(value, place)
    return Signal(
        text_of(fields.get("device_id"), f"{place}.device_id"),
        text_of(fields.get("signal_class"), f"{place}.signal_class"),
        finite_of(fields.get("value"), f"{place}.value"),
        seq_of(fields.get("device_seq"), f"{place}.device_seq"),
    )


def text_of(value: Any, place: str) -> str:
    _require(value, place, (str,), "a string")
    if not value:
        raise schema_fault(f"{place} is empty")
    return well_formed(value)


def finite_of(value: Any, place: str) -> float:
    _require(value, place, (int, float), "a number")
    try:
        if math.isfinite(value):
            return float(value)
    except OverflowError:
        pass
    raise schema_fault(f"{place} is not a finite number")


def seq_of(value: Any, place: str) -> int:
    _require(value, place, (int, float), "a number")
    if isinstance(value, float) and not value.is_integer():
        raise schema_fault(f"{place} is not a whole number")
    if not 0 <= value <= LARGEST_SEQ:
        raise schema_fault(f"{place} is not from 0 to {LARGEST_SEQ}")
    if isinstance(value, float) and value > _LARGEST_EXACT_FLOAT:
        raise schema_fault(f"{place} may have lost digits: write it without a point or an exponent")
    return int(value)


def _require(value: Any, place: str, types: tuple[type, ...], expected: str) -> None:
    if type(value) not in types:
        raise schema_fault(f"{place} is missing" if value is None else f"{place} is not {expected}")
