"""Measures how much executions share their luck, and scales evidence down to what independent ones would have given.

Conversations and requests are known by their ids. Retries, bursts and a latency that wanders have none: they show as
sums over slots, or over runs of slots, that vary more than those of independent executions would.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from operator import mul, sub

from meshhub.changes.conversations import Conversations
from meshhub.changes.series import Series, Side, share_evidence

RETRIES = 4  # up to this many failures of one slot may be a client trying one request again
_CLUMP_GROWTH = 5  # that allowance grows by this much for each unit of the factor that conversations do not explain
_FEW_EXECUTIONS = 60  # in a longer stretch, retries are common enough to show in the factor
_RUNS = (1, 4, 16, 48, 144)  # lengths in slots, over which the variation is measured
_FEWEST_RUNS = 6
_SURE_ERRORS = 2  # an excess counts only beyond this many of its own standard errors
# Cuts that chance made can absorb all the excess variation, and so confirm themselves. A score's
# factor is therefore at least what the series shows without any cut, up to this limit. A real change has that to spare.
_MOST_WITHOUT_CUTS = 1.7
# One unlucky burst can make a short stretch by itself, so its evidence is divided again, by up to this much.
_MOST_EPISODE_CAUTION = 1.6
# A level that wanders can stay high for days, too rarely to be measured. So a change must exceed the usual wander.
_BEYOND_WANDER = 2  # standard deviations
_ALIKE_NEIGHBOURS = (
    2  # of a slot's three neighbours in a run of four, since the wander forgets some of itself in between
)
# A step with a fifth of the executions on each side has few places to lie, so it is less often an accident. Four fifths
# of the factor is enough for it.
_BALANCED_SHARE, _BALANCED_RELIEF = 0.2, 0.8


class Dependence:
    """How far the executions of one series are from independent, given one level between each cut and the next.

    `caution` divides all evidence, on top of the factors that are measured.
    """

    def __init__(
        self, series: Series, cuts: Sequence[int], conversations: Conversations | None = None, caution: float = 1
    ) -> None:
        self._series, self._conversations, self._caution = series, conversations, caution
        self._explained = conversations.factor_within(cuts) if conversations else 1
        self._factors = dict(_factors_by_run(series, cuts, self._explained))
        self.measured = max([self._explained, *self._factors.values()])  # the factor over the longest runs
        uncut = () if series.is_share else _factors_by_run(series, (0, series.end), self._explained)
        self._least = max([self._explained, *(min(factor, _MOST_WITHOUT_CUTS) for _, factor in uncut)])
        self._wander = 0 if series.is_share else self._usual_wander(cuts)
        first_failures = conversations and conversations.first_failures
        self._of_first_failures = Dependence(first_failures, cuts) if first_failures else None

    def _usual_wander(self, cuts: Sequence[int]) -> float:
        """The standard deviation of a score's level, from how much more runs of four slots vary than single ones."""
        series = self._series
        excess = self._factors.get(4, 0) - self._factors.get(1, self._explained)
        variance = sum(series.size(*each) * series.variance(*each) for each in pairwise(cuts)) / series.size(
            0, series.end
        )
        return math.sqrt(max(excess, 0) * variance / (_ALIKE_NEIGHBOURS * series.crowding([(0, series.end)])))

    def factor(self, slots: int) -> float:
        """How many times more a sum over this many slots varies than one of independent executions."""
        longest = next((each for each in _RUNS if each >= slots), _RUNS[-1])
        return max([self._least, *(factor for run, factor in self._factors.items() if run <= longest)])

    def evidence(self, low: int, start: int, stop: int, high: int) -> float:
        """What `Series.evidence` gives, reduced by the factors that bear on a stretch of this length and place."""
        series, sides = self._series, ([(start, stop)], [(low, start), (stop, high)])
        if (plain := series.evidence(low, start, stop, high)) <= 0:
            return 0
        (total, size), (other_total, other_size) = map(series.sums, sides)
        if abs(total / size - other_total / other_size) < _BEYOND_WANDER * self._wander:
            return 0
        evidence = self._without_retries(sides) if series.is_share else plain
        factor = self._factor_between(sides)
        if self._conversations:
            unexplained = factor / self._explained
            of_groups = self._conversations.evidence(low, start, stop, high, self._explained) / unexplained
            # First failures are the sharper test for short conversations. They would hide an outage among long threads.
            # A second test also brings false alarms of its own, which only a rise in failures is worth.
            is_rise = (total / size > other_total / other_size) != (start == low)
            if is_rise and (first := self._of_first_failures):
                of_first = first._series.evidence(low, start, stop, high) / first._factor_between(sides)
                of_groups = max(of_groups, of_first)
            evidence = min(evidence, of_groups)
        else:
            evidence /= factor
        smaller = min(series.size(low, stop), series.size(stop, high))
        if start == low and smaller >= _BALANCED_SHARE * series.size(0, series.end):
            evidence = min(plain, evidence / _BALANCED_RELIEF)
        else:
            evidence /= min(_MOST_EPISODE_CAUTION, self.measured / self._explained)
        return evidence / self._caution

    def _factor_between(self, sides: tuple[Side, Side]) -> float:
        """The factor for the difference of two sides, which is that of the shorter one."""
        series = self._series
        factor = self.factor(min(sum(high - low for low, high in side) for side in sides))
        if self.measured > self._explained:
            # Luck that a whole slot shares adds more variation where the slots are fuller than usual.
            crowding = series.crowding(min(sides, key=lambda side: series.sums(side)[1]))
            factor += (factor - self._explained) * max(0, crowding / series.crowding([(0, series.end)]) - 1)
        return factor

    def _without_retries(self, sides: tuple[Side, Side]) -> float:
        """The evidence for a share, after taking from the higher side the failures that may be retries.

        Those are taken from its slot with the most failures. Five failures in a row are then no incident, and 15 are.
        In a quiet application two or three retried requests can fill a day, so there all likely retries are taken.
        """
        totals = self._series.totals
        summed = sorted(((*self._series.sums(side), side) for side in sides), key=lambda each: -each[0] / each[1])
        (hits, size, higher), (other_hits, other_size, _) = summed
        fullest = max(max(map(sub, totals[a + 1 : b + 1], totals[a:b]), default=0) for a, b in higher)
        repeats = max(0, min(fullest - 1, RETRIES + _CLUMP_GROWTH * (self.factor(1) / self._explained - 1)))
        if size <= _FEW_EXECUTIONS:
            repeats = max(repeats, sum(_likely_retries(self._series, *each) for each in higher))
        if (hits - repeats) * other_size <= other_hits * (size - repeats):
            return 0
        return share_evidence(hits - repeats, size - repeats, other_hits, other_size)


def _likely_retries(series: Series, low: int, high: int) -> float:
    """The executions beyond the usual number, in the slots that hold a few failures and little else.

    Retries add executions to a slot, whereas an outage fails those that would have come anyway.
    """
    filled_slots = len(set(series.sizes)) - 1  # the series of a nightly batch is empty for most of the day
    usual = series.size(0, series.end) // filled_slots
    sizes, failures = (map(sub, each[low + 1 : high + 1], each[low:high]) for each in (series.sizes, series.totals))
    return sum(
        min(failed - 1, size - usual)
        for size, failed in zip(sizes, failures, strict=True)
        if 1 < failed <= RETRIES + 1 and usual < size <= 2 * failed
    )


def _factors_by_run(series: Series, cuts: Sequence[int], explained: float) -> Iterator[tuple[int, float]]:
    """The factor for each length of run: the variance of the sums over that many slots, over what chance explains.

    A length is given only if its factor is surely above that of single slots, and above `explained`.
    """
    sizes, totals = (list(map(sub, each[1:], each)) for each in (series.sizes, series.totals))
    excesses: list[float] = []
    variances: list[float] = []
    for low, high in pairwise(cuts):
        mean, variance = series.mean(low, high), series.variance(low, high)
        excesses += [total - mean * size for total, size in zip(totals[low:high], sizes[low:high], strict=True)]
        variances += [variance * size for size in sizes[low:high]]
    running_excess, running_variance = (list(accumulate(each, initial=0.0)) for each in (excesses, variances))
    of_one_slot = explained
    for run in _RUNS:
        if run * _FEWEST_RUNS > series.end or not running_variance[-1]:
            break
        found, expected = (list(map(sub, each[run:], each)) for each in (running_excess, running_variance))
        factor = sum(map(mul, found, found)) / sum(expected)
        error = math.sqrt((2 + 4 * run * run) / (3 * run) * sum(map(mul, expected, expected))) / sum(expected)
        # A real change in a score has evidence to spare, so one standard error is enough for a score's single slots.
        if factor > of_one_slot * (1 + error * (_SURE_ERRORS if series.is_share or run > 1 else 1)):
            # The levels between the cuts were fitted, and each took about one run's worth of the variation with it.
            factor /= 1 - min(0.5, (len(cuts) - 1) * run / series.end)
            of_one_slot = factor if run == 1 else of_one_slot
            yield run, factor
