"""The days that a made-up hub covers, two weeks unless it says otherwise. A moment is milliseconds since they began."""

from bisect import bisect_right
from datetime import datetime, timedelta
from functools import cache, lru_cache
from itertools import accumulate, cycle, islice

HOUR_MS = 3_600_000
DAY_MS = 24 * HOUR_MS
_FIRST_MONDAY = datetime(2026, 10, 5)
_DAY_LOADS = (10, 9, 11, 17, 14, 5, 4, 12, 10, 9, 11, 13, 7, 6)
_HOUR_LOADS = (1, 1, 1, 1, 1, 2, 3, 5, 8, 10, 10, 9, 8, 9, 10, 10, 9, 8, 7, 6, 5, 3, 2, 1)
DAYS = len(_DAY_LOADS)


def moment_at(progress: float, days: int = DAYS) -> int:
    """When this share of the period's requests had arrived: nights and weekends are quiet."""
    load_before_hour = _load_before_each_hour(days)
    load = progress * load_before_hour[-1]
    hour = bisect_right(load_before_hour, load) - 1
    before, after = load_before_hour[hour : hour + 2]
    return int((hour + (load - before) / (after - before)) * HOUR_MS)


@cache
def _load_before_each_hour(days: int) -> list[int]:
    return [0, *accumulate(day * hour for day in islice(cycle(_DAY_LOADS), days) for hour in _HOUR_LOADS)]


def iso(moment: int) -> str:
    second, millisecond = divmod(moment, 1000)
    return f"{_iso_second(second)}.{millisecond:03}Z"


@lru_cache(maxsize=1024)
def _iso_second(second: int) -> str:
    return (_FIRST_MONDAY + timedelta(seconds=second)).isoformat()
