"""The kinds of single value that a shape can ask for, and the check of each."""

import re
from enum import Enum
from typing import Any

from meshhub.common import limits
from meshhub.common.text import well_formed
from meshhub.common.times import parse_time
from meshhub.scanner.digests import as_signed, digest_of
from meshhub.scanner.json_values import Numeral

_DIGITS = re.compile(r"-?[0-9]{1,19}")
_ID = re.compile(r"[0-9a-fA-F]{0,32}|[A-Za-z0-9+/_-]{11}=|[A-Za-z0-9+/_-]{22}==")


class Scalar(Enum):
    """The kinds of single value. The last three accept several JSON types, and need JSON parsed by `load_exactly`."""

    TEXT = "a string"
    NUMBER = "a number"
    WHOLE = "a whole number"
    FLAG = "true or false"
    TIME = "a time"  # A string that `parse_time` accepts.
    ANY = "a value"  # It is kept unchecked, so it cannot fill a column.
    MASKABLE_TIME = "a time, or any other string, which counts as absent"
    ID = "a string of up to 32 hex digits, or 8 or 16 bytes in base64"
    INTEGER = "a whole number of 64 bits, or a string of its digits"
    WORD = "a string, or a number or boolean as it is written"
    DIGEST = "a value, of which only a hash of 64 bits is kept"


class ShapeError(Exception):
    """A value does not fit its shape. `path` is like `.steps[3].inputHash`, and `problem` like `is not a string`."""

    def __init__(self, problem: str, path: str = "", code: str = "hub.input-schema") -> None:
        self.problem = problem
        self.path = path
        self.code = code

    def __str__(self) -> str:
        return f"{self.path} {self.problem}"


def is_time(text: str) -> bool:
    try:
        parse_time(text)
    except ValueError:
        return False
    return True


def checked_scalar(value: Any, kind: Scalar) -> Any:
    """Returns the value as it will be stored, or raises a `ShapeError`. A time is checked but stays text."""
    return _CHECKS[kind._name_](value)


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise ShapeError("is not a string")
    return well_formed(value)


def _time(value: Any) -> str:
    text = _text(value)
    try:
        parse_time(text)
    except ValueError as error:
        raise ShapeError(f"{error} (found {value[:40]!r})") from None
    return text


def _id(value: Any) -> str:
    if not _ID.fullmatch(text := _text(value)):
        raise ShapeError("is not an id: 16 or 32 hex digits, or base64")
    return text


def _flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ShapeError("is not a boolean")
    return value


def _number(value: Any) -> float:
    if type(value) not in (int, float, Numeral):
        raise ShapeError("is not a number")
    if not abs(value) <= limits.LARGEST_NUMBER:
        raise ShapeError(f"is past the limit of {limits.LARGEST_NUMBER:.0e} on numbers", code="hub.input-limit")
    return float(value)


def _whole(value: Any) -> int:
    if not _number(value).is_integer():
        raise ShapeError("is not a whole number")
    return int(value)


def _integer(value: Any) -> int:
    text = value.text if isinstance(value, Numeral) else value
    if isinstance(text, str) and _DIGITS.fullmatch(text):
        number = int(text)
    elif isinstance(value, Numeral) and value.is_integer():
        number = int(value)
    else:
        raise ShapeError("is not a whole number")
    if abs(number) >= 2**63:
        raise ShapeError("is past the limit of 64 bits on whole numbers", code="hub.input-limit")
    return number


def _word(value: Any) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if not isinstance(value, str | Numeral):
        raise ShapeError("is not a string or a number")
    return value.text if isinstance(value, Numeral) else well_formed(value)


def _digest(value: Any) -> int:
    if value is None:
        raise ShapeError("is missing")
    return as_signed(digest_of(value))


# These are looked up by name, since hashing an enum member is slow.
_CHECKS = {
    "TEXT": _text,
    "NUMBER": _number,
    "WHOLE": _whole,
    "FLAG": _flag,
    "TIME": _time,
    "ANY": lambda value: value,
    "MASKABLE_TIME": _text,
    "ID": _id,
    "INTEGER": _integer,
    "WORD": _word,
    "DIGEST": _digest,
}
