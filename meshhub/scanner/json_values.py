"""Parses JSON without losing what the scanner sees: how a number was written, and a key that comes twice."""

import json
from typing import Any, NoReturn

from meshhub.common import limits

NESTED_TOO_DEEP = f"nests JSON past the limit of {limits.JSON_DEPTH} levels"


class Numeral(float):
    """A number with its `text`, from which a whole number of 64 bits can be read exactly."""

    __slots__ = ("text",)

    def __init__(self, text: str) -> None:
        self.text = text


class Repeating(dict[str, Any]):
    """An object in which a key comes twice. The last one counts, and `members` has them all."""

    def __init__(self, members: list[tuple[str, Any]]) -> None:
        super().__init__(members)
        self.members = members


def refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"it holds {name}")


def load_exactly(text: str) -> Any:
    """As `json.loads`, with each number a `Numeral`, and a `ValueError` for NaN and Infinity."""
    return json.loads(
        text, parse_constant=refuse_constant, parse_int=Numeral, parse_float=Numeral, object_pairs_hook=_object
    )


def _object(members: list[tuple[str, Any]]) -> dict[str, Any]:
    plain = dict(members)
    return plain if len(plain) == len(members) else Repeating(members)
