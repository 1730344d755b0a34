"""Holds one version of an application against the others that ran in the same hours."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from meshhub.changes.explaining.answers import explain
from meshhub.changes.explaining.groups import Comparison, Engines, Group, remembered, units
from meshhub.common.times import format_epoch_ms
from meshhub.engine.engine import Engine
from meshhub.model.explanations import DURATION, FAILURE_RATE, SCORE_PREFIX, SPEND, VersionComparison

_CHANCE_IN_ANY_FIGURE = 0.03
_HOUR_MS = 3_600_000
_MISSED_TURNS = 20  # A version has stopped once it has been silent for this many of its usual gaps, and an hour.
_NUMBERED = re.compile(r"[vV]?(\d{1,18}(?:\.\d{1,18})*)(?:[-+].*)?", re.DOTALL)


class VersionRun(NamedTuple):
    application: str
    version: str
    executions: int
    first_ms: int
    last_ms: int


class Figures(NamedTuple):
    """What is known of the figures of a hub. `scores` has an application and a name for each."""

    scores: Sequence[tuple[str, str]]
    lower_is_better: Sequence[str]
    is_spend_known: bool

    def comparisons(self, before: Group, after: Group) -> list[Comparison]:
        """A comparison for each figure. They share one small chance of calling two equal groups worse."""
        applications = {application for application, _ in after.entries}
        names = sorted({name for application, name in self.scores if after.of_requests or application in applications})
        usual = Comparison(FAILURE_RATE, before, after, chance=_CHANCE_IN_ANY_FIGURE / (3 + len(names)))
        return [
            usual,
            usual._replace(figure=DURATION),
            usual._replace(figure=SPEND, is_known=self.is_spend_known),
            *(usual._replace(figure=SCORE_PREFIX + it, is_lower_better=it in self.lower_is_better) for it in names),
        ]


class SharedHours(NamedTuple):
    """The hours in which two groups both ran, and the members of each version from the first to the last of them."""

    hours: list[int]
    sizes: dict[str, int]


def read_versions(engine: Engine) -> dict[str, list[VersionRun]]:
    """The versions that each application ran, in the order of their first executions."""
    found: dict[str, list[VersionRun]] = {}
    for each in engine.rows(VersionRun, "explaining/versions"):
        found.setdefault(each.application, []).append(each)
    return found


def newer_of_running(runs: Sequence[VersionRun]) -> VersionRun | None:
    """The newest version, if it and another are still running, and have run side by side."""
    end_ms = max(each.last_ms for each in runs)
    running = [
        each
        for each in runs
        if end_ms - each.last_ms <= max(_HOUR_MS, _MISSED_TURNS * (each.last_ms - each.first_ms) / each.executions)
    ]
    # Where the records begin in the middle of a rollout, only the numbers tell which version is the newer.
    numbers = [found[1].split(".") for each in running if (found := _NUMBERED.fullmatch(each.version))]
    places = range(len(running))
    newest = running[
        max(places, key=lambda it: (list(map(int, numbers[it])), it)) if len(numbers) == len(running) else -1
    ]
    return newest if any(_beside(newest, running)) else None


def _beside(run: VersionRun, runs: Iterable[VersionRun]) -> Iterator[str]:
    return (
        each.version for each in runs if each != run and each.last_ms > run.first_ms and run.last_ms > each.first_ms
    )


def shared_hours(engines: Engines, pairs: Sequence[tuple[Group, Group]]) -> list[SharedHours]:
    rows = engines.rows({number: Comparison(SPEND, *pair) for number, pair in enumerate(pairs)}, units(), "hours")
    found = []
    for number in range(len(pairs)):
        before, after = rows[2 * number], rows[2 * number + 1]
        hours = {row["hour"] for row in before} & {row["hour"] for row in after}
        sizes: Counter[str] = Counter()
        first, last = min(hours, default=0), max(hours, default=-1)
        for row in (each for each in (*before, *after) if first <= each["hour"] <= last):
            sizes[row["application_version"]] += row["size"]
        found.append(SharedHours(sorted(hours), sizes))
    return found


def compare_versions(
    engine: Engine, asked: Sequence[tuple[VersionRun, Sequence[VersionRun]]], figures: Figures
) -> list[VersionComparison]:
    """Each of `asked` is a version, with all the versions of its application."""
    engines, pairs = Engines(engine, engine), []
    for run, runs in asked:
        from_ms, until_ms = run.first_ms - _HOUR_MS, run.last_ms + _HOUR_MS
        own = Group.of([run.application], from_ms=from_ms, until_ms=until_ms, versions=[run.version])
        pairs.append((own._replace(versions=[each.version for each in runs if each != run]), own))
    shared = remembered(engine, pairs, list[SharedHours], lambda: shared_hours(engines, pairs)) if pairs else []
    comparisons = [
        figures.comparisons(*(side._replace(hours=each.hours) for side in pair))
        for pair, each in zip(pairs, shared, strict=True)
    ]
    explained = iter(explain(engines, [each for own in comparisons for each in own]))
    return [
        VersionComparison(
            application=run.application,
            version=run.version,
            since=format_epoch_ms(run.first_ms),
            others=[other.version for other in runs if other != run and other.version in each.sizes],
            hours=len(each.hours),
            share=each.sizes[run.version] / sum(each.sizes.values()) if each.hours else 1.0,
            explanations=[found for found in [next(explained) for _ in own] if found],
        )
        for (run, runs), each, own in zip(asked, shared, comparisons, strict=True)
    ]
