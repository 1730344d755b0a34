"""Finds the steps whose prompt cache hits less than it once did, and what that cost.

The hit rate is cut into levels as any other figure is, so that a lucky day is not taken for the rate that a step had.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import msgspec

from meshhub.changes.cuts import find_cuts
from meshhub.changes.series import Series
from meshhub.engine.engine import Engine
from meshhub.model.spend import Saving

_EXAMPLES = 3
_NEGLIGIBLE = 1e-9  # of a column's square: what is left of one that only repeats other columns


class _Hour(NamedTuple):
    hour_ms: int
    model: str
    last_ms: int
    executions: int
    input_tokens: float
    cached_tokens: float
    output_tokens: float
    usd: float


class _Loss(NamedTuple):
    """Two periods, each as its first hour and its last: when the cache hit best, and a later one when it hit less."""

    best: tuple[int, int]
    worse: tuple[int, int]


def lost_caches(engine: Engine) -> list[Saving]:
    steps = []
    for application, workflow, step, *lists in engine.tuples("bill/cache_hits"):
        series = Series(*zip(*sorted(zip(*lists, strict=True)), strict=True))
        if losses := list(_losses(series)):
            steps.append(({"application": application, "workflow": workflow, "step": step}, losses))
    if not steps:
        return []
    hours = defaultdict(list)
    asked = [names | {"number": number} for number, (names, _) in enumerate(steps)]
    for number, *sums in engine.tuples("bill/cache_use", steps=msgspec.json.encode(asked).decode()):
        hours[number].append(_Hour(*sums))
    missed = [
        [hour for loss in losses for hour in _within(hours[n], loss.worse)] for n, (_, losses) in enumerate(steps)
    ]
    starts = [
        {"number": number, "application": names["application"], "workflow": names["workflow"], "started_ms": it.last_ms}
        for number, (names, _) in enumerate(steps)
        for it in missed[number][-_EXAMPLES:]
    ]
    examples = engine.tuples("bill/executions_at", starts=msgspec.json.encode(starts).decode())
    return [
        Saving(
            kind="lost-cache",
            **names,
            usd=round(_forgone_usd(hours[number], losses), 9),
            executions=sum(hour.executions for hour in missed[number]),
            examples=[execution_id for of_step, execution_id in examples if of_step == number],
        )
        for number, (names, losses) in enumerate(steps)
    ]


def _losses(series: Series) -> Iterator[_Loss]:
    best, *later = pairwise(find_cuts(series))
    for stretch in later:
        once, now = series.mean(*best), series.mean(*stretch)
        if now > once:
            best = stretch
        elif series.differs(once, now):
            yield _Loss(*((series.starts_ms[low], series.starts_ms[high - 1]) for low, high in (best, stretch)))


def _within(hours: Sequence[_Hour], period: tuple[int, int]) -> list[_Hour]:
    return [each for each in hours if period[0] <= each.hour_ms <= period[1]]


def _forgone_usd(hours: Sequence[_Hour], losses: Sequence[_Loss]) -> float:
    """What the tokens that missed the cache cost more, against the hit rate of the best earlier period."""
    models = {each.model for each in hours}
    discounts = {model: _discount([each for each in hours if each.model == model]) for model in models}
    parts = []
    for loss in losses:
        best = _within(hours, loss.best)
        rate = sum(each.cached_tokens for each in best) / sum(each.input_tokens for each in best)
        parts += [
            (rate * it.input_tokens - it.cached_tokens) * discounts[it.model] for it in _within(hours, loss.worse)
        ]
    return math.fsum(parts)


def _discount(hours: Sequence[_Hour]) -> float:
    """What a cached token costs less than another, or 0 if one model's hours cannot show it.

    A record has costs and no prices, so this fits the cost to the input, output and cached tokens by least squares.
    """
    cached = [each.cached_tokens for each in hours]
    inputs = [each.input_tokens for each in hours]
    outputs = _beyond([each.output_tokens for each in hours], inputs)
    own = _beyond(_beyond(cached, inputs), outputs)
    return max(0, -_dot(own, [each.usd for each in hours]) / _dot(own, own)) if any(own) else 0


def _beyond(column: Sequence[float], other: Sequence[float]) -> list[float]:
    """What is left of a column after taking away the multiple of the other that fits it best."""
    multiple = _dot(column, other) / _dot(other, other) if any(other) else 0
    rest = [one - multiple * each for one, each in zip(column, other, strict=True)]
    return rest if _dot(rest, rest) > _NEGLIGIBLE * _dot(column, column) else [0] * len(rest)


def _dot(one: Sequence[float], other: Sequence[float]) -> float:
    return math.fsum(a * b for a, b in zip(one, other, strict=True))
