"""What a comparison of two schemas gives."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple

import msgspec

from meshhub.common import limits
from meshhub.model.federation import Reason


class Comparison(NamedTuple):
    """With `reasons` it is broken, with only `doubts` unchecked, and with neither compatible.

    `first_message` is what the six basic rules alone say, which is what the first release printed.
    """

    reasons: Sequence[Reason] = ()
    doubts: Sequence[Reason] = ()
    message: str = ""
    first_message: str = ""
    example: Any = msgspec.UNSET


def reason_at(steps: str, rule: str, words: str, field: str | None = None) -> Reason:
    """`steps` is a path such as `.lines[].amount`. The words are about that place, or about its `field`."""
    if field is None:
        path = steps.removeprefix(".")
        return Reason(path, rule, f"{path if steps else 'the value'} {words}")
    path = f"{steps}.{field}".removeprefix(".")
    return Reason(path, rule, f'field "{path}" {words}')


def reworded(reason: Reason, replacements: Iterable[tuple[str, str]]) -> Reason:
    """With the first of the replacements that fits its words. The names of its fields are left as they are."""
    subjects = (f'field "{reason.path}" ', f"{reason.path} ", "the value ")
    subject = next((each for each in subjects if reason.text.startswith(each)), "")
    words = reason.text.removeprefix(subject)
    for old, new in replacements:
        if words.startswith(old):
            return Reason(reason.path, reason.rule, subject + new + words.removeprefix(old))
        if words.endswith(old):
            return Reason(reason.path, reason.rule, subject + words.removesuffix(old) + new)
    return reason


def message_of(reasons: Iterable[Reason]) -> str:
    texts = [each.text for each in islice(reasons, limits.SCHEMA_REASONS + 1)]
    if len(texts) > limits.SCHEMA_REASONS:
        texts[-1] = f"and more (only the first {limits.SCHEMA_REASONS} reasons are listed)"
    return "; ".join(texts)
