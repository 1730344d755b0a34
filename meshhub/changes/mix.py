"""Tells a shift between workflows that are each unchanged from a change within them. Only the second is worse."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from meshhub.changes.periods import periods_of, rows_by_number
from meshhub.changes.series import LEAST_GROWTH, SCORE_UNIT, shares_differ
from meshhub.changes.shifts import Shift
from meshhub.common.times import format_epoch_ms
from meshhub.engine.engine import Engine
from meshhub.model.changes import Coincidence

_SIGNALS = {"p95DurationMs": "slow", "dependencyP95Ms": "slow", "spendPerExecutionUsd": "dear"}
_FEWEST_BEFORE = 5  # executions: a workflow with fewer is new, and cannot be called unchanged
_ENOUGH_ROWS = 50_000  # of a period: a sample of this many tells a mix as well as all would
_SURE_ERRORS = 3
_LEAST_EXPLAINED = 0.5
_LEAST_SCORE_GROWTH = SCORE_UNIT * math.log(LEAST_GROWTH)


class _Sums(NamedTuple):
    """One workflow's in one period, as in `sql/changes/workflows.sql`."""

    size: int = 0
    hits: int = 0
    scored: int = 0
    scores: int = 0
    squares: int = 0

    @property
    def mean_score(self) -> float:
        return self.scores / self.scored

    @property
    def squared_error(self) -> float:
        """That of `mean_score`."""
        return (self.squares / self.scored - self.mean_score**2) / self.scored


_Sides = tuple[_Sums, _Sums]  # before and after


def mark_mixes(engine: Engine, shifts: Sequence[Shift]) -> None:
    """Gives each shift that the mix explains a `mix` among what coincides."""
    periods = [
        period | {"signal": _SIGNALS.get(shift.figure, "failure"), "stride": level.size // _ENOUGH_ROWS + 1}
        for shift in shifts
        for period, level in zip(periods_of([shift]), (shift.before, shift.after), strict=True)
    ]
    rows = rows_by_number(engine, "changes/workflows", periods)
    for index, shift in enumerate(shifts):
        before, after = (
            {row["workflow"]: _Sums(*(row[name] for name in _Sums._fields)) for row in rows[2 * index + side]}
            for side in (0, 1)
        )
        workflows = {name: (before.get(name, _Sums()), after.get(name, _Sums())) for name in before | after}
        if before and after and _is_mix(list(workflows.values()), is_rise=shift.after.value > shift.before.value):
            sizes = [sum(each.size for each in side.values()) for side in (before, after)]
            gains = sorted((new.size / sizes[1] - old.size / sizes[0], name) for name, (old, new) in workflows.items())
            at = format_epoch_ms(shift.at_ms)
            mix = Coincidence(kind="mix", application=shift.application, from_=gains[0][1], to=gains[-1][1], at=at)
            shift.coincides.append(mix)


def _is_mix(workflows: Sequence[_Sides], *, is_rise: bool) -> bool:
    """Whether each workflow kept its level, and their new shares alone move the figure the way that it went."""
    size_before, size_after = (sum(each[side].size for each in workflows) for side in (0, 1))
    before = sum(old.hits for old, _ in workflows) / size_before
    after = sum(new.hits for _, new in workflows) / size_after
    rates = [old.hits / old.size if old.size >= _FEWEST_BEFORE else before for old, _ in workflows]
    expected = sum(rate * new.size for rate, (_, new) in zip(rates, workflows, strict=True)) / size_after
    known = [each for each in workflows if each[0].size >= _FEWEST_BEFORE]
    if _scores_moved(known) or (shares_differ(expected, after) and _hits_moved(workflows, rates, before)):
        return False
    sign = 1 if is_rise else -1
    explains_hits = sign * (expected - before) >= _LEAST_EXPLAINED * abs(after - before)
    return (explains_hits and shares_differ(before, expected)) or sign * _typical_growth(known) >= _LEAST_SCORE_GROWTH


def _hits_moved(workflows: Sequence[_Sides], rates: Sequence[float], overall: float) -> bool:
    """Whether the hits afterwards are further than chance from what each workflow's earlier rate predicts."""
    excess = variance = 0.0
    for (old, new), rate in zip(workflows, rates, strict=True):
        excess += new.hits - rate * new.size
        if old.size >= _FEWEST_BEFORE:
            pooled = (old.hits + new.hits) / (old.size + new.size)
            variance += pooled * (1 - pooled) * new.size * (1 + new.size / old.size)
        else:
            variance += overall * (1 - overall) * new.size
    return excess**2 > _SURE_ERRORS**2 * variance


def _scores_moved(workflows: Iterable[_Sides]) -> bool:
    """Whether any one workflow's usual duration or spend moved by 15%, and by more than chance."""
    for old, new in workflows:
        if old.scored > 1 and new.scored > 1:
            difference, error = abs(new.mean_score - old.mean_score), old.squared_error + new.squared_error
            if difference >= _LEAST_SCORE_GROWTH and difference**2 > _SURE_ERRORS**2 * error:
                return True
    return False


def _typical_growth(workflows: Sequence[_Sides]) -> float:
    """How the mean score would move if each workflow kept its own."""
    scored = [(old, new) for old, new in workflows if old.scored]
    size_before, size_after = (sum(each[side].scored for each in scored) for side in (0, 1))
    if not size_after:
        return 0
    return sum((new.scored / size_after - old.scored / size_before) * old.mean_score for old, new in scored)
