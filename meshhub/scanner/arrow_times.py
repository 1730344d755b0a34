"""Parses a column of ISO 8601 text into UTC times, with the same results as calling `parse_time` on each value."""

from datetime import datetime

import pyarrow as pa
import pyarrow.compute as pc

from meshhub.common.times import parse_time
from meshhub.scanner.arrow_types import INSTANT

_USUAL = r"^[12]\d{3}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]\d\d:\d\d)$"
_FIRST_US, _LAST_US = -62_135_596_800 * 10**6, 253_402_300_800 * 10**6 - 1  # The years 1 to 9999.


def parse_times(texts: pa.Array) -> pa.Array:
    """Parses each text. The result is null where a text is not a time with a zone."""
    if (times := _cast(texts)) is not None:
        return times
    is_usual = pc.match_substring_regex(texts, _USUAL).fill_null(True)
    in_microseconds = pc.replace_substring_regex(pc.if_else(is_usual, texts, None), r"(\.\d{6})\d+", r"\1")
    if (times := _cast(in_microseconds)) is None:
        return _one_by_one(texts)
    is_odd = pc.invert(is_usual)
    return pc.replace_with_mask(times, is_odd, _one_by_one(texts.filter(is_odd)))


def _cast(texts: pa.Array) -> pa.Array | None:
    try:
        times = texts.cast(INSTANT)
    except pa.ArrowInvalid:
        return None
    first, last = pc.min_max(times.view(pa.int64())).as_py().values()
    return times if first is None or _FIRST_US <= first <= last <= _LAST_US else None


def _one_by_one(texts: pa.Array) -> pa.Array:
    return pa.array([_time_or_none(text) for text in texts.to_pylist()], INSTANT)


def _time_or_none(text: str | None) -> datetime | None:
    try:
        return parse_time(text or "")
    except ValueError:
        return None
