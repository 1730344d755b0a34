"""Reads the search's `from` and `to` as people type them."""

import re
from datetime import UTC, datetime

from meshhub.common.times import format_time

_EARLIEST = "0000-00-00T00:00:00.000Z"
_LOST_PLUS = re.compile(r"(?<=:\d\d) (?=\d\d:?\d\d$)|(?<=\.\d{3}) (?=\d\d:?\d\d$)")  # an address turns + into a space
_LONE_DIGIT = re.compile(r"(?<=[-T :])\d(?!\d)")  # as in 2026-10-2 9:00


class BadSearchError(Exception):
    """What was typed into the search cannot be read."""


def bound_of(typed: str, parameter: str) -> str:
    """The time as start times are written. One without a zone is UTC, and `2026-10` is the start of that month."""
    text = _LOST_PLUS.sub("+", typed.strip().upper()).removesuffix("UTC").rstrip()
    text = _LONE_DIGIT.sub(r"0\g<0>", text)
    if text and _EARLIEST.startswith(re.sub("[0-9]", "0", text)):
        text = (text + _EARLIEST[len(text) :]).replace("-00", "-01")
    try:
        moment = datetime.fromisoformat(re.sub(r" (?=[+-]\d)", "", text))
        return format_time(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
    except (ValueError, OverflowError):
        examples = "2026-10, 2026-10-13, 2026-10-13 14:00 (UTC) or 2026-10-13T14:00+02:00"
        raise BadSearchError(f"{parameter}: {typed!r} is not a time such as {examples}") from None
