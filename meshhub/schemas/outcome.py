"""The result of comparing two schemas, and the functions that build its reasons and its message."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple

import msgspec

from meshhub.common import limits
from meshhub.model.federation import Reason


class Comparison(NamedTuple):
    """A pair is broken if it has `reasons`, unchecked if it has only `doubts`, and otherwise compatible.

    `first_message` is the message of the basic rules alone. The first release printed it, so a user's acceptance may
    still quote it.
    """

    reasons: Sequence[Reason] = ()
    doubts: Sequence[Reason] = ()
    message: str = ""
    first_message: str = ""
    example: Any = msgspec.UNSET


def reason_at(steps: str, rule: str, words: str, field: str | None = None) -> Reason:
    """Builds a reason about the value at `steps`, a path such as `.lines[].amount`, or about its `field`."""
    if field is None:
        path = steps.removeprefix(".")
        return Reason(path, rule, f"{path if steps else 'the value'} {words}")
    path = f"{steps}.{field}".removeprefix(".")
    return Reason(path, rule, f'field "{path}" {words}')


def reworded(reason: Reason, replacements: Iterable[tuple[str, str]]) -> Reason:
    """Applies the first replacement that matches the start or the end of the reason's text, leaving its path alone."""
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
