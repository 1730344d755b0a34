"""Says where a cut lies, once it is known to be there."""

import math
from bisect import bisect_left, bisect_right
from itertools import accumulate
from typing import NamedTuple

from meshhub.changes.series import Series

_NEAR = 100  # executions
_DOUBT = 0.005


class Place(NamedTuple):
    """Where a cut lies, and the positions between which it nearly surely does."""

    earliest: int
    likeliest: int
    latest: int


def place(series: Series, low: int, high: int, noise: float) -> Place:
    """Of the one cut between two positions: the median of its likelihood, unless another is likelier to be near.

    `noise` is how many executions say as much as one independent one.
    """
    inner, sizes = range(low + 1, high), series.sizes[low + 1 : high]
    evidence = [series.evidence(low, low, each, high) / noise for each in inner]
    peak = max(evidence)
    weights = (
        math.exp(each - peak) * series.size(position - 1, position + 1) * bool(series.size(position, position + 1))
        for position, each in zip(inner, evidence, strict=True)
    )
    mass = list(accumulate(weights, initial=0.0))
    first, median, last = (max(bisect_left(mass, share * mass[-1]) - 1, 0) for share in (_DOUBT, 0.5, 1 - _DOUBT))
    near = {
        index: mass[bisect_right(sizes, sizes[index] + _NEAR)] - mass[bisect_left(sizes, sizes[index] - _NEAR)]
        for index in range(first, last + 1)
        if index == median or mass[index + 1] > mass[index]
    }
    enough = max(near.values()) - 2 * _DOUBT * mass[-1]
    best = min((index for index, each in near.items() if each >= enough), key=lambda index: abs(index - median))
    return Place(inner[first], inner[best], inner[last])
