"""The protocols spell their fields in camelCase, and the Python SDKs also save them in snake_case. Both are read."""

import re
from typing import Any

from meshhub.scanner.shapes import Maybe, Shape, ShapeError, checked


def field_of(value: Any, name: str) -> Any:
    """The field with this camelCase name, in either spelling. `None` if it is absent or `value` is not an object."""
    if not isinstance(value, dict):
        return None
    found = value.get(name)
    return value.get(re.sub("(?=[A-Z])", "_", name).lower()) if found is None else found


def fields_at(path: str, value: Any, shape: Shape) -> Any:
    """Checks `value` against `shape` and returns its fields. The path of a `ShapeError` starts with `path`."""
    try:
        return checked(_in_camel_case(value, shape), shape)
    except ShapeError as error:
        raise ShapeError(error.problem, path + error.path, error.code) from None


def _in_camel_case(value: Any, shape: Shape) -> Any:
    if isinstance(shape, Maybe):
        return _in_camel_case(value, shape.shape)
    if isinstance(shape, dict) and isinstance(value, dict):
        return {name: _in_camel_case(field_of(value, name), field) for name, field in shape.items()}
    if isinstance(shape, list) and isinstance(value, list):
        return [_in_camel_case(each, shape[0]) for each in value]
    return value
