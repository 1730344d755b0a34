"""Accepts paths as a Python program gives them, one at a time or in lists."""

import io
import os
from collections.abc import Iterable
from typing import Any

from meshhub.common.errors import UsageError

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


def listed(*given: Paths) -> list[str]:
    groups: list[Any] = [each if _is_a_list(each) else [each] for each in given]
    paths = [path for group in groups for path in group]
    for path in paths:
        if not isinstance(path, str | os.PathLike):
            raise UsageError("usage.option-value", f"a path is a string or a Path, not a {type(path).__name__}")
    return [os.fspath(path) for path in paths]


def _is_a_list(given: Any) -> bool:
    """Whether this is a collection of paths. A DataFrame and an open file are iterable too, but are not that."""
    return isinstance(given, Iterable) and not (isinstance(given, str | bytes | io.IOBase) or hasattr(given, "columns"))
