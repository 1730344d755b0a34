"""Each application's state in a sign and a few words, so that a reader does not need colour to tell it."""

from typing import NamedTuple

from meshhub.common.text import format_percent
from meshhub.dataset import Dataset
from meshhub.model.observed import Health

FAILING_SHARE = 0.05  # of an application's executions, or of an edge's calls
FEWEST_FAILURES = 3  # so that one bad call on a quiet edge raises no alarm

_SIGNS = {"bad": "×", "warn": "!", "none": "?", "good": "✓"}
LEVELS = list(_SIGNS)  # the worst first


class Standing(NamedTuple):
    """An application's state, with the reasons for it. The most important reason comes first."""

    level: str
    reasons: list[str]

    @property
    def sign(self) -> str:
        return _SIGNS[self.level]

    @property
    def words(self) -> str:
        return " · ".join(self.reasons)


def is_failing(failed: int, total: int) -> bool:
    return failed > 0 and failed / total >= FAILING_SHARE and failed >= min(FEWEST_FAILURES, total)


def standings_of(dataset: Dataset) -> dict[str, Standing]:
    """Both ends of a broken contract are marked as broken."""
    broken = {name for edge in dataset.declared_edges if edge.problems for name in (edge.from_, edge.to)}
    worse = {each.application for each in dataset.changes if each.is_worse and not each.ended_at}
    worse |= {each.application for each in dataset.canaries if each.verdict == "worse"}
    return {
        each.application: _standing(each, each.application in broken, each.application in worse)
        for each in dataset.health
    }


def _standing(health: Health, is_broken: bool, is_worse: bool) -> Standing:
    records = health.records
    rate = f"{format_percent(records.failure_rate)} failed" if records else "no records"
    troubles = {
        "broken contract": is_broken,
        "got worse": is_worse,
        rate: records is not None and records.failure_rate >= FAILING_SHARE,
        "lost pass^k": not all(suite.always_passes for suite in health.suites),
    }
    reasons = [reason for reason, holds in troubles.items() if holds]
    level = "bad" if is_broken else "warn" if reasons else "good" if records else "none"
    return Standing(level, reasons if rate in reasons else [*reasons, rate])
