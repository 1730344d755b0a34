"""What happens every night or every weekend is no change, so those hours are left out of the search."""

from itertools import pairwise

from meshhub.changes.cuts import find_cuts, stark_episode
from meshhub.changes.series import Series

HOUR_MS = 3_600_000
DAY_MS = 24 * HOUR_MS
WEEK_MS = 7 * DAY_MS
_LONGEST_PART = 2 / 3  # a stretch that fills more of a day or week than this is the rule there, not the exception
_MOST_ROUNDS = 4


def cuts_beyond_rhythm(series: Series) -> tuple[Series, list[int]]:
    """The series without the hours that stand out on most days or weeks, and the cuts in what is left."""
    cuts = find_cuts(series)
    for _ in range(_MOST_ROUNDS):
        recurring = [
            (series.starts_ms[low], _length_ms(series, low, high), period)
            for low, high in pairwise(cuts if len(cuts) > 2 else [])
            for period in (DAY_MS, WEEK_MS)
            if not _is_usual_at_an_end(series, cuts, low, high)
            and _recurs(series, low, high, period, _least_jump(series, cuts, low))
        ]
        # Nights that stand out make the whole series look noisy, and may so have kept each other from being cut.
        if not recurring and (episode := stark_episode(series)):
            low, high = episode
            if _recurs(series, low, high, DAY_MS, _least_jump(series, [0, low, high, series.end], low)):
                recurring = [(series.starts_ms[low], _length_ms(series, low, high), DAY_MS)]
        if not recurring:
            break
        series = series.without(
            [any((at - start) % period < length for start, length, period in recurring) for at in series.starts_ms]
        )
        cuts = find_cuts(series)
    return series, cuts


def _length_ms(series: Series, low: int, high: int) -> int:
    return series.starts_ms[high - 1] + HOUR_MS - series.starts_ms[low]


def _is_usual_at_an_end(series: Series, cuts: list[int], low: int, high: int) -> bool:
    """Whether this is the first or last stretch, and at the usual level.

    Such a stretch has one neighbour. If that is an incident, it is the neighbour that stands out.
    """
    largest = max((each for each in pairwise(cuts) if each != (low, high)), key=lambda each: series.size(*each))
    return (low == 0 or high == series.end) and not series.differs(series.mean(low, high), series.mean(*largest))


def _least_jump(series: Series, cuts: list[int], low: int) -> float:
    """How far the level of the stretch that begins at `low` is from the closer of its neighbours' levels."""
    index = cuts.index(low)
    means = [series.mean(*each) for each in pairwise(cuts[max(index - 1, 0) : index + 3])]
    return min(abs(one - other) for one, other in pairwise(means))


def _recurs(series: Series, low: int, high: int, period: int, jump: float) -> bool:
    """Whether the same hours stand out, by a third as much or more, on most of the nearby days or weeks.

    It is enough that they do on every later day, since the stretch may be the first of its kind.
    """

    def excess(turns: int) -> float | None:
        offsets = (length - period, 0, length, period)
        before, first, last, after = (series.position(start + turns * period + offset) for offset in offsets)
        around = [(a, b) for a, b in ((before, first), (last, after)) if series.size(a, b)]
        # One incident between this stretch and the next day's would make both stand out, so look at its far side.
        far_side = {-1: (before, first), 1: (last, after)}.get(turns)
        if not around or (far_side and far_side not in around) or series.size(first, last) * 4 < series.size(low, high):
            return None
        return min((series.mean(first, last) - series.mean(*each) for each in around), key=abs)

    start, length = series.starts_ms[low], _length_ms(series, low, high)
    own = excess(0) if length <= _LONGEST_PART * period else None
    if not own or abs(own) < jump / 8:  # it only borders on an incident
        return False
    others = {turns: each / own >= 1 / 3 for turns in (-3, -2, -1, 1, 2, 3) if (each := excess(turns)) is not None}
    later = [stands_out for turns, stands_out in others.items() if turns > 0 and period == DAY_MS]
    return 2 * sum(others.values()) > len(others) or (bool(later) and all(later))
