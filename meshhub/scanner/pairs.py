"""Picks wanted values by their keys out of a list such as `[{"key": "a", "value": {"intValue": "5"}}]`."""

import contextlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from meshhub.common.text import well_formed
from meshhub.scanner.digests import as_signed, digest_of, of_member
from meshhub.scanner.scalars import Scalar, ShapeError, checked_scalar


class Pick:
    """One field to pick from the pairs: the value of the first of `keys` that has a value of this `kind`.

    A value of another kind counts as absent. A key may hold one `*`, which matches any text. If the kind is `DIGEST`,
    the field is instead one hash of all the pairs that match, in any order.
    """

    def __init__(self, kind: Scalar, *keys: str) -> None:
        self.kind = kind
        self.keys = keys


class Listing(NamedTuple):
    """Asks for a row in `table` for each pair whose value is a string, number or boolean of at most `most_bytes`.

    The row has the value as text in its column `value`, and may take the pair's key as its `Place.KEY`. A pair that
    goes into a digest is not listed, since digests are for content that must not be kept.
    """

    table: str
    most_bytes: int


class Pairs:
    """The shape of a list of key-value pairs, which is read as if it were one object with these `fields`.

    `key` and `value` name the two members of a pair. `boxes` name wrappers around a value: with the box `intValue`,
    `{"intValue": "5"}` is read as `"5"`. The first box that is present counts.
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

    def fields_wanting(self, key: str) -> Iterator[tuple[str, int]]:
        """Yields each field that wants this key, with the key's position in that field's list of keys."""
        yield from self._exact.get(key, ())
        for start, end, name, rank in self._families:
            if key.startswith(start) and key.endswith(end, len(start)):
                yield name, rank


def picked(pairs: Any, shape: Pairs) -> dict[str, Any]:
    """Returns the value of each of the shape's fields, which is None where no pair gives one."""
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
        for name, rank in shape.fields_wanting(well_formed(key)):
            if (value := _unboxed(pair.get(shape.value), shape.boxes)) is None:
                break
            if (kind := shape.fields[name].kind) is Scalar.DIGEST:
                values[name] = as_signed((values[name] or 0) + of_member(key, digest_of(value)))
            elif rank < ranks.get(name, rank + 1):
                with contextlib.suppress(ShapeError):
                    values[name], ranks[name] = checked_scalar(value, kind), rank
    return values


def listed(pairs: list[dict[str, Any]], shape: Pairs, most_bytes: int) -> Iterator[tuple[str, str]]:
    """Yields the key and the text of each pair with a short value. Call `picked` first, to check the pairs."""
    for pair in pairs:
        key, value = pair.get(shape.key), _unboxed(pair.get(shape.value), shape.boxes)
        if key is None or any(
            shape.fields[name].kind is Scalar.DIGEST for name, _ in shape.fields_wanting(well_formed(key))
        ):
            continue
        if value is not None and not isinstance(value, dict | list):
            word = checked_scalar(value, Scalar.WORD)
            if len(word.encode()) <= most_bytes:
                yield well_formed(key), word


def _unboxed(value: Any, boxes: tuple[str, ...]) -> Any:
    if not (boxes and isinstance(value, dict)):
        return value
    return next((value[box] for box in boxes if value.get(box) is not None), None)
