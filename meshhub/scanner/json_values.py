"""Parses JSON but keeps two things that the scanner sees and `json` drops: a number's text, and repeated keys."""

import json
from typing import Any, NoReturn

from meshhub.common import limits

NESTED_TOO_DEEP = f"nests JSON past the limit of {limits.JSON_DEPTH} levels"


class Numeral(float):
    """A number with its `text`, from which a whole number of 64 bits can be read exactly."""

    __slots__ = ("text",)

    def __init__(self, text: str) -> None:
        self.text = text


class ObjectWithRepeatedKeys(dict[str, Any]):
    """A JSON object in which a key comes twice. As a dict it has the last value, and `members` has them all."""

    def __init__(self, members: list[tuple[str, Any]]) -> None:
        super().__init__(members)
        self.members = members


def refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"it holds {name}")


def load_exactly(text: str) -> Any:
    """Parses JSON like `json.loads`, but each number is a `Numeral`, and NaN and Infinity raise a `ValueError`."""
    return json.loads(
        text, parse_constant=refuse_constant, parse_int=Numeral, parse_float=Numeral, object_pairs_hook=_object
    )


def _object(members: list[tuple[str, Any]]) -> dict[str, Any]:
    plain = dict(members)
    return plain if len(plain) == len(members) else ObjectWithRepeatedKeys(members)
