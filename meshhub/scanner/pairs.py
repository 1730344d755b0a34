"""Picks wanted values by their keys out of a list such as `[{"key": "a", "value": {"intValue": "5"}}]`."""

import contextlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from meshhub.common.text import well_formed
from meshhub.scanner.digests import as_signed, digest_of, of_member
from meshhub.scanner.scalars import Scalar, ShapeError, checked_scalar


class Pick:
    """The value under the first of `keys` that has one of this `kind`; a value of another kind counts as absent.

    A key may hold one `*`, which stands for any text. A `DIGEST` is of all pairs that match, in any order.
    """

    def __init__(self, kind: Scalar, *keys: str) -> None:
        self.kind = kind
        self.keys = keys


class Listing(NamedTuple):
    """Each pair whose value is a text, a number or a flag of at most `most_bytes` becomes a row of `table`.

    The row has the value as a word in its column `value`, and may have the pair's key as its `Place.KEY`.
    A pair that goes into a digest is not listed, since a digest is for what must not be kept.
    """

    table: str
    most_bytes: int


class Pairs:
    """A list of objects with a `key` and a `value`, which is read as if it were an object with the `fields`.

    A value that is an object stands for what it holds under the first of `boxes`, if there are any.
    """

    def __init__(
        self, fields: dict[str, Pick], key: str, value: str, boxes: tuple[str, ...] = (), listing: Listing | None = None
    ) -> None:
        self.fields, self.key, self.value, self.boxes, self.listing = fields, key, value, boxes, listing
        self._exact: dict[str, list[tuple[str, int]]] = {}
        self._families: list[tuple[str, str, str, int]] = []
        for name, pick in fields.items():
            for rank, pattern in enumerate(pick.keys):
                start, star, end = pattern.partition("*")
                if star:
                    self._families.append((start, end, name, rank))
                else:
                    self._exact.setdefault(pattern, []).append((name, rank))

    def takers(self, key: str) -> Iterator[tuple[str, int]]:
        """The fields that want this key, each with the key's rank among its own."""
        yield from self._exact.get(key, ())
        for start, end, name, rank in self._families:
            if key.startswith(start) and key.endswith(end, len(start)):
                yield name, rank


def picked(pairs: Any, shape: Pairs) -> dict[str, Any]:
    """A value for each of the shape's fields, `None` if there is none."""
    if not isinstance(pairs, list):
        raise ShapeError("is not an array")
    values: dict[str, Any] = dict.fromkeys(shape.fields)
    ranks: dict[str, int] = {}
    for index, pair in enumerate(pairs):
        if not isinstance(pair, dict):
            raise ShapeError("is not an object", f"[{index}]")
        if (key := pair.get(shape.key)) is None:
            continue
        if not isinstance(key, str):
            raise ShapeError("is not a string", f"[{index}].{shape.key}")
        for name, rank in shape.takers(well_formed(key)):
            if (value := _unboxed(pair.get(shape.value), shape.boxes)) is None:
                break
            if (kind := shape.fields[name].kind) is Scalar.DIGEST:
                values[name] = as_signed((values[name] or 0) + of_member(key, digest_of(value)))
            elif rank < ranks.get(name, rank + 1):
                with contextlib.suppress(ShapeError):
                    values[name], ranks[name] = checked_scalar(value, kind), rank
    return values


def listed(pairs: list[dict[str, Any]], shape: Pairs, most_bytes: int) -> Iterator[tuple[str, str]]:
    """The key and the word of each pair with a short value. `picked` has checked the pairs already."""
    for pair in pairs:
        key, value = pair.get(shape.key), _unboxed(pair.get(shape.value), shape.boxes)
        if key is None or any(shape.fields[name].kind is Scalar.DIGEST for name, _ in shape.takers(well_formed(key))):
            continue
        if value is not None and not isinstance(value, dict | list):
            word = checked_scalar(value, Scalar.WORD)
            if len(word.encode()) <= most_bytes:
                yield well_formed(key), word


def _unboxed(value: Any, boxes: tuple[str, ...]) -> Any:
    if not (boxes and isinstance(value, dict)):
        return value
    return next((value[box] for box in boxes if value.get(box) is not None), None)
