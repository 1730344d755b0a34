"""The two weeks that every made-up hub covers. A moment is a count of milliseconds since they began."""

from bisect import bisect_right
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import accumulate

HOUR_MS = 3_600_000
DAY_MS = 24 * HOUR_MS
_FIRST_MONDAY = datetime(2026, 10, 5)
_DAY_LOADS = (10, 9, 11, 17, 14, 5, 4, 12, 10, 9, 11, 13, 7, 6)
_HOUR_LOADS = (1, 1, 1, 1, 1, 2, 3, 5, 8, 10, 10, 9, 8, 9, 10, 10, 9, 8, 7, 6, 5, 3, 2, 1)
_LOAD_BEFORE_HOUR = [0, *accumulate(day * hour for day in _DAY_LOADS for hour in _HOUR_LOADS)]
DAYS = len(_DAY_LOADS)


def moment_at(progress: float) -> int:
    """When this share of the period's requests had arrived: nights and weekends are quiet."""
    load = progress * _LOAD_BEFORE_HOUR[-1]
    hour = bisect_right(_LOAD_BEFORE_HOUR, load) - 1
    before, after = _LOAD_BEFORE_HOUR[hour : hour + 2]
    return int((hour + (load - before) / (after - before)) * HOUR_MS)


def iso(moment: int) -> str:
    second, millisecond = divmod(moment, 1000)
    return f"{_iso_second(second)}.{millisecond:03}Z"


@lru_cache(maxsize=1024)
def _iso_second(second: int) -> str:
    return (_FIRST_MONDAY + timedelta(seconds=second)).isoformat()
