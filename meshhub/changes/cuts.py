"""Cuts a series into stretches that each have one level. The thresholds here keep a steady mesh free of alarms."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary

from meshhub.changes.conversations import Conversations
from meshhub.changes.dependence import Dependence
from meshhub.changes.series import Series

# Evidence is a log likelihood ratio. An episode has two ends to choose, so chance alone gives it more than a step.
STEP_EVIDENCE, EPISODE_EVIDENCE = 13, 15.5
SOME_EVIDENCE = 4  # a lower threshold, for where one given cut is tested and not all of them
_RETURN_EVIDENCE = 7  # how much more evidence an episode needs than the best step, to be chosen over it
_WORTH_REFINING = 6  # the evidence on the coarse grid, below which no exact position is sought
_GRID = 128  # parts of equal size, between which the first, coarse search tries cuts
_WIDTHS = (1, 2, 4, 8, 16, 32, 64)  # of an episode, in parts of the grid
_MOST_CUTS = 24
_NOISE_PARTS, _LEAST_NOISE_PARTS, _LEAST_PART_SIZE = 32, 12, 20
_KEPT_DIFFERENCES, _MEAN_OF_KEPT = 0.8, 0.438  # the mean of the lower four fifths of a chi-square with one degree
_NEAR = 100  # a cut is placed well if it is within this many executions of the true one
_DOUBT = 0.005  # the chance that a cut lies before its range, and the chance that it lies after

_StepAndEpisode = tuple[tuple[float, int], tuple[float, int, int]]
# Finding cuts and confirming them search the same stretches, so the results are kept as long as their series is.
_SEARCHED: WeakKeyDictionary[Series, dict[object, _StepAndEpisode]] = WeakKeyDictionary()


class CutRange(NamedTuple):
    """The likeliest position of a cut, and the two between which it lies 99 times in 100."""

    earliest: int
    likeliest: int
    latest: int


def find_cuts(series: Series) -> list[int]:
    """0, the positions at which the level moves, and the end.

    Each stretch is split at its best step or episode, and the parts are searched again, until nothing is left to find.
    """
    cuts, waiting = [0, series.end], [(0, series.end)]
    noise = 0.0
    while waiting and len(cuts) < _MOST_CUTS:
        low, high = waiting.pop(0)
        (step, at), (episode, start, stop) = _best_step_and_episode(series, low, high)
        if step < STEP_EVIDENCE and episode < EPISODE_EVIDENCE:
            continue
        noise = noise or _noise(series)
        step, episode = step / noise, episode / noise
        if episode >= EPISODE_EVIDENCE and (step < STEP_EVIDENCE or episode - step >= _RETURN_EVIDENCE):
            found = [start, stop]
        else:
            found = [at] if step >= STEP_EVIDENCE else []
        cuts += found
        waiting += pairwise([low, *found, high]) if found else []
    return _pruned(series, sorted(cuts), lambda *stretch: series.evidence(*stretch) / noise)


def confirm_cuts(
    series: Series, cuts: list[int], conversations: Conversations | None = None, caution: float = 1
) -> tuple[list[int], float]:
    """The cuts that still stand when executions may share their luck, and the factor that was measured.

    The factor is measured within the stretches between the cuts. A cut that chance made hides some of it, so it is
    measured again whenever cuts have gone. Such cuts may also have hidden a real step, which is then sought. `caution`
    divides all evidence.
    """

    def settled(kept: list[int]) -> tuple[list[int], Dependence]:
        while True:
            dependence = Dependence(series, kept, conversations, caution)
            if len(fewer := _pruned(series, kept, dependence.evidence)) == len(kept):
                return kept, dependence
            kept = fewer

    kept, dependence = settled(cuts)
    weighted = conversations.weighted_if_alike(kept) if conversations else None
    if hidden := [at for low, high in pairwise(kept) if (at := likely_step(series, low, high, weighted))]:
        kept, dependence = settled(sorted([*kept, *hidden]))
    return kept, dependence.measured


def place_cut(series: Series, low: int, high: int, noise: float) -> CutRange:
    """Where the one cut between two positions lies. `noise` is the factor, which widens the range.

    It takes the median of the likelihood, unless another position is clearly likelier to be within 100 executions.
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
    return CutRange(inner[first], inner[best], inner[last])


def likely_step(series: Series, low: int, high: int, weighted: Series | None = None) -> int | None:
    """The best step between two positions, if it has enough evidence for executions that are independent.

    Where the same series `weighted` by conversation shows a step too, that one's position is the better guess.
    """
    (evidence, at), _ = _best_step_and_episode(series, low, high)
    if evidence < STEP_EVIDENCE:
        return None
    if weighted:
        (evidence, better), _ = _best_step_and_episode(weighted, low, high, widths=())
        return better if evidence else at
    return at


def stark_episode(series: Series) -> tuple[int, int] | None:
    """The best short episode, if it has twice the evidence that it would need among independent executions."""
    _, (evidence, start, stop) = _best_step_and_episode(series, 0, series.end)
    if evidence >= 2 * EPISODE_EVIDENCE:
        _, (evidence, start, stop) = _best_step_and_episode(series, 0, series.end, _WIDTHS[:3])
    return (start, stop) if evidence >= 2 * EPISODE_EVIDENCE else None


def _best_step_and_episode(series: Series, low: int, high: int, widths: tuple[int, ...] = _WIDTHS) -> _StepAndEpisode:
    """The best step and the best episode between two positions, each as its evidence and its positions."""
    known = _SEARCHED.setdefault(series, {})
    if (low, high, widths) not in known:
        known[low, high, widths] = _search(series, low, high, widths)
    return known[low, high, widths]


def _search(series: Series, low: int, high: int, widths: tuple[int, ...]) -> _StepAndEpisode:
    """Searches a coarse grid by a quick approximation, and only then the slots around what it found."""
    step, episode = (0.0, low), (0.0, low, low)
    size, mean = series.size(low, high), series.mean(low, high)
    grid = series.even_positions(low, high, _GRID)[1:-1]
    if not grid or not series.variance(low, high):
        return step, episode
    sizes = [series.size(low, each) for each in grid]
    excess = [series.totals[each] - series.totals[low] - mean * n for each, n in zip(grid, sizes, strict=True)]

    def around(index: int, reach: int) -> range:
        first, last = index - reach, index + reach
        return range(grid[first] if first >= 0 else low + 1, grid[last] + 1 if last < len(grid) else high)

    scores = [more * more / (n * (size - n)) for more, n in zip(excess, sizes, strict=True)]
    # The approximation overrates a few failures at either end, so the best step of the middle is tried too.
    middle = scores[len(scores) // 8 : len(scores) - len(scores) // 8]
    peaks = {scores.index(max(each)) for each in (scores, middle)}
    evidence, index = max((series.evidence(low, low, grid[each], high), each) for each in peaks)
    if evidence >= _WORTH_REFINING:
        step = max((series.evidence(low, low, each, high), each) for each in around(index, 4))

    candidates = []
    for width in (each for each in widths if each < len(grid)):
        stride = max(1, width // 4)
        ends = zip(excess[::stride], excess[width::stride], sizes[::stride], sizes[width::stride], strict=False)
        scores = [(b - a) * (b - a) / ((n - m) * (size - n + m) or 1) for a, b, m, n in ends]
        index = scores.index(max(scores)) * stride
        candidates.append((series.evidence(low, grid[index], grid[index + width], high), index, width))
    evidence, index, width = max(candidates, default=(0, 0, 0))
    if evidence >= _WORTH_REFINING:
        starts, stops, stop = around(index, width // 2 + 1), around(index + width, width // 2 + 1), grid[index + width]
        start = max((series.evidence(low, each, stop, high), each) for each in starts if each < stop)[1]
        episode = max((series.evidence(low, start, each, high), start, each) for each in stops if each > start)
    return step, episode


def _noise(series: Series) -> float:
    """A first, rough factor, which keeps the search from cutting a noisy series into many pieces.

    It compares how much neighbouring stretches differ with what chance explains. The largest differences are left out,
    since they are the changes themselves.
    """
    parts = min(_NOISE_PARTS, int(series.size(0, series.end) // _LEAST_PART_SIZE))
    edges = series.even_positions(0, series.end, parts)
    if len(edges) <= _LEAST_NOISE_PARTS:
        return 1
    differences = []
    for low, middle, high in zip(edges, edges[1:], edges[2:], strict=False):
        chance = series.variance(low, high) * (1 / series.size(low, middle) + 1 / series.size(middle, high))
        differences.append((series.mean(low, middle) - series.mean(middle, high)) ** 2 / chance if chance else 0)
    kept = sorted(differences)[: int(_KEPT_DIFFERENCES * len(differences))]
    return max(1, 1.5 * (sum(kept) / len(kept) / _MEAN_OF_KEPT - 1))  # a small excess is the estimate's own error


def _pruned(series: Series, cuts: list[int], evidence: Callable[[int, int, int, int], float]) -> list[int]:
    """Drops cuts, the weakest first, until each has enough evidence and its two levels differ enough to matter."""
    cuts, evidence = cuts.copy(), cache(evidence)

    def strength(index: int) -> float:
        low, cut, high = cuts[index - 1 : index + 2]
        own = evidence(low, low, cut, high)
        if own < SOME_EVIDENCE or not series.differs(series.mean(low, cut), series.mean(cut, high)):
            return min(own / STEP_EVIDENCE, 0.99)
        episodes = (cuts[first : first + 4] for first in (index - 2, index - 1) if 0 <= first <= len(cuts) - 4)
        return max([own / STEP_EVIDENCE, *(evidence(*each) / EPISODE_EVIDENCE for each in episodes)])

    while len(cuts) > 2:
        weakest, index = min((strength(index), index) for index in range(1, len(cuts) - 1))
        if weakest >= 1:
            break
        del cuts[index]
    return cuts
