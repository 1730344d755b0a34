"""The shape that a JSON value must have, and the check that names the first field that lacks it.

A shape is a `Scalar`, a dict of field shapes, a list of one shape, or one of the classes here.
"""

from collections import Counter
from typing import Any, NamedTuple, TypeAlias

from meshhub.scanner.pairs import Pairs, picked
from meshhub.scanner.scalars import Scalar as Scalar
from meshhub.scanner.scalars import ShapeError as ShapeError
from meshhub.scanner.scalars import checked_scalar, is_time

TEXT, NUMBER, WHOLE, FLAG, TIME, ANY, MASKABLE_TIME, ID, INTEGER, WORD, DIGEST = Scalar
MASKED, MISTYPED = "masked", "mistyped"  # `checked` counts the values that it drops under these names.


class Maybe(NamedTuple):
    """A field that may be absent or null."""

    shape: "Shape"


class Lenient(NamedTuple):
    """A field that may be absent or null, and counts as absent if it does not fit."""

    shape: "Shape"


class Exactly(NamedTuple):
    """A field that must have this value."""

    value: str | int


class Members(NamedTuple):
    """An object with any keys, whose values all have one shape."""

    shape: "Shape"


class Nested(NamedTuple):
    """A recursive reference to an object's shape, as for a record's children. It may nest up to `limit` levels."""

    fields: dict[str, "Shape"]
    name: str
    limit: int


Shape: TypeAlias = Scalar | Maybe | Lenient | Exactly | Members | Nested | Pairs | dict[str, "Shape"] | list["Shape"]


class Rows(dict[str, Shape]):
    """An object that becomes a row of `table`. `constants` give fixed values to some columns of these rows."""

    def __init__(self, table: str, fields: dict[str, Shape], **constants: str | int) -> None:
        super().__init__(fields)
        self.table = table
        self.constants = constants


class OneOrMany(list[Shape]):
    """An array of the shape that this list holds. A single value without brackets counts as an array of one."""


def checked(value: Any, shape: Shape, nulled: Counter[str] | None = None) -> Any:
    """Returns a copy of `value` with only the fields of `shape`, or raises a `ShapeError`. An absent field is None.

    `nulled` counts the values that were present but became None: masked times, and `Lenient` fields of a wrong type.
    """
    return _checked(value, shape, {}, Counter() if nulled is None else nulled)


def _checked(value: Any, shape: Shape, depths: dict[str, int], nulled: Counter[str]) -> Any:
    if isinstance(shape, Maybe):
        if value is None:
            return None
        shape = shape.shape
    if isinstance(shape, Scalar):
        value = checked_scalar(value, shape)
        if shape is MASKABLE_TIME and not is_time(value):
            nulled[MASKED] += 1
            return None
        return value
    if isinstance(shape, Lenient):
        try:
            return _checked(value, Maybe(shape.shape), depths, nulled)
        except ShapeError:
            nulled[MISTYPED] += 1
            return None
    if isinstance(shape, Exactly):
        if checked_scalar(value, TEXT if isinstance(shape.value, str) else WHOLE) != shape.value:
            raise ShapeError(f"is not {shape.value}")
        return shape.value
    if isinstance(shape, Pairs):
        return picked(value, shape)
    if isinstance(shape, Nested):
        depths = {**depths, shape.name: depths.get(shape.name, 0) + 1}
        if depths[shape.name] > shape.limit:
            raise ShapeError(f"nests {shape.name} past the limit of {shape.limit} levels", code="hub.input-limit")
        shape = shape.fields
    if isinstance(shape, OneOrMany) and not isinstance(value, list):
        return [_checked(value, shape[0], depths, nulled)]
    if isinstance(shape, Members) and isinstance(value, dict):
        shape = dict.fromkeys(value, shape.shape)
    key: str | int = ""
    try:
        if isinstance(shape, dict) and isinstance(value, dict):
            fields = {}
            for key, field in shape.items():
                fields[key] = _checked(value.get(key), field, depths, nulled)
            return fields
        if isinstance(shape, list) and isinstance(value, list):
            items = []
            for key, item in enumerate(value):  # noqa: B007 (the handler reads it)
                items.append(_checked(item, shape[0], depths, nulled))
            return items
    except ShapeError as error:
        if not error.problem.startswith("nests"):  # The path of that error would be a hundred fields long.
            error.path = (f"[{key}]" if isinstance(key, int) else f".{key}") + error.path
        raise
    raise ShapeError("is not an array" if isinstance(shape, list) else "is not an object")
