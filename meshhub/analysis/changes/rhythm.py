"""What happens every night or every weekend is no change, so those hours are left out of the search."""

from itertools import pairwise

from meshhub.analysis.changes.cuts import find_cuts
from meshhub.analysis.changes.series import Series

HOUR_MS = 3_600_000
DAY_MS = 24 * HOUR_MS
WEEK_MS = 7 * DAY_MS
_LONGEST_PART = 2 / 3  # of its day or week, that a stretch may fill and still be that period's exception
_MOST_ROUNDS = 4


def cuts_beyond_rhythm(series: Series) -> tuple[Series, list[int]]:
    """The series without the hours that differ each day or week, and its cuts."""
    cuts = find_cuts(series)
    for _ in range(_MOST_ROUNDS):
        recurring = [
            (series.starts_ms[low], _length_ms(series, low, high), period)
            for low, high in pairwise(cuts if len(cuts) > 2 else [])
            for period in (DAY_MS, WEEK_MS)
            if _recurs(series, low, high, period)
        ]
        if not recurring:
            break
        series = series.without(
            [any((at - start) % period < length for start, length, period in recurring) for at in series.starts_ms]
        )
        cuts = find_cuts(series)
    return series, cuts


def _length_ms(series: Series, low: int, high: int) -> int:
    return series.starts_ms[high - 1] + HOUR_MS - series.starts_ms[low]


def _recurs(series: Series, low: int, high: int, period: int) -> bool:
    """Whether on most of the nearby days or weeks, the same hours stand out from the rest by half as much or more."""

    def excess(start_ms: int) -> float | None:
        before, first, last, after = (
            series.position(start_ms + offset) for offset in (length - period, 0, length, period)
        )
        around = [(a, b) for a, b in ((before, first), (last, after)) if series.size(a, b)]
        if not around or series.size(first, last) * 4 < series.size(low, high):
            return None
        return min((series.mean(first, last) - series.mean(*each) for each in around), key=abs)

    start, length = series.starts_ms[low], _length_ms(series, low, high)
    own = excess(start) if length <= _LONGEST_PART * period else None
    if not own:
        return False
    others = [each for turns in (-3, -2, -1, 1, 2, 3) if (each := excess(start + turns * period)) is not None]
    return 2 * sum(each / own >= 0.5 for each in others) > len(others)
