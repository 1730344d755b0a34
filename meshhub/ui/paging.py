"""A page of a long list. A `limit` or an `offset` that is not a whole number of 0 or more takes its default."""

from collections.abc import Mapping
from typing import NamedTuple

_DEFAULT_LIMIT, _LARGEST_LIMIT = 50, 500
_MOST_DIGITS = 15


class Paging(NamedTuple):
    offset: int
    limit: int

    def previous(self, total: int) -> int | None:
        """The offset of the previous page, if there is one. From past the end it leads to the last page."""
        return max(min(self.offset, total) - self.limit, 0) if self.offset else None

    def next(self, total: int) -> int | None:
        return self.offset + self.limit if self.offset + self.limit < total else None


def paging_of(parameters: Mapping[str, str]) -> Paging:
    limit = _whole(parameters.get("limit", ""), _DEFAULT_LIMIT)
    return Paging(_whole(parameters.get("offset", ""), 0), min(max(limit, 1), _LARGEST_LIMIT))


def _whole(text: str, default: int) -> int:
    if not (text.isascii() and text.isdigit()):
        return default
    digits = text.lstrip("0") or "0"
    return int(digits) if len(digits) <= _MOST_DIGITS else 10**_MOST_DIGITS
