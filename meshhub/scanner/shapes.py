"""The shape that a JSON value must have, and the check that names the first field that lacks it.

A shape is a `Scalar`, a dict of field shapes, a list of one shape, `Maybe` or `Nested`. Nothing is coerced.
"""

from enum import Enum
from typing import Any, NamedTuple, TypeAlias

from meshhub.common import limits
from meshhub.common.text import well_formed
from meshhub.common.times import parse_time


class Scalar(Enum):
    TEXT = "a string"
    NUMBER = "a number"
    WHOLE = "a whole number"
    FLAG = "true or false"
    TIME = "a time"  # a string that `parse_time` accepts
    ANY = "a value"


TEXT, NUMBER, WHOLE, FLAG, TIME, ANY = Scalar


class Maybe(NamedTuple):
    """A field that may be absent or null."""

    shape: "Shape"


class Nested(NamedTuple):
    """The way back into a shape that holds itself, to be taken at most `limit` times in a row."""

    fields: dict[str, "Shape"]
    name: str
    limit: int


Shape: TypeAlias = Scalar | Maybe | Nested | dict[str, "Shape"] | list["Shape"]


class ShapeError(Exception):
    """`path` is like `.steps[3].inputHash`, and `problem` like `is not a string`."""

    def __init__(self, problem: str, path: str = "", code: str = "hub.input-schema") -> None:
        self.problem = problem
        self.path = path
        self.code = code

    def __str__(self) -> str:
        return f"{self.path} {self.problem}"


def checked(value: Any, shape: Shape) -> Any:
    """A copy of `value` with just the fields of `shape`; one that is absent is `None`."""
    return _checked(value, shape, {})


def _checked(value: Any, shape: Shape, depths: dict[str, int]) -> Any:
    if isinstance(shape, Maybe):
        if value is None:
            return None
        shape = shape.shape
    if isinstance(shape, Scalar):
        return _checked_scalar(value, shape)
    if isinstance(shape, Nested):
        depths = {**depths, shape.name: depths.get(shape.name, 0) + 1}
        if depths[shape.name] > shape.limit:
            raise ShapeError(f"nests {shape.name} past the limit of {shape.limit} levels", code="hub.input-limit")
        shape = shape.fields
    key: str | int = ""
    try:
        if isinstance(shape, dict) and isinstance(value, dict):
            fields = {}
            for key, field in shape.items():
                fields[key] = _checked(value.get(key), field, depths)
            return fields
        if isinstance(shape, list) and isinstance(value, list):
            items = []
            for key, item in enumerate(value):  # noqa: B007 (the handler reads it)
                items.append(_checked(item, shape[0], depths))
            return items
    except ShapeError as error:
        if not error.problem.startswith("nests"):  # that path would be a hundred fields long
            error.path = (f"[{key}]" if isinstance(key, int) else f".{key}") + error.path
        raise
    raise ShapeError("is not an object" if isinstance(shape, dict) else "is not an array")


def _checked_scalar(value: Any, shape: Scalar) -> Any:
    if shape is ANY or (shape is FLAG and isinstance(value, bool)):
        return value
    if shape in (TEXT, TIME):
        if not isinstance(value, str):
            raise ShapeError("is not a string")
        if shape is TIME:
            try:
                parse_time(value)
            except ValueError as error:
                raise ShapeError(f"{error} (found {value[:40]!r})") from None
        return well_formed(value)
    if shape is FLAG:
        raise ShapeError("is not a boolean")
    if type(value) not in (int, float):
        raise ShapeError("is not a number")
    if not abs(value) <= limits.LARGEST_NUMBER:
        raise ShapeError(f"is past the limit of {limits.LARGEST_NUMBER:.0e} on numbers", code="hub.input-limit")
    if shape is NUMBER:
        return float(value)
    if value != int(value):
        raise ShapeError("is not a whole number")
    return int(value)
