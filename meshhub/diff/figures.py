"""Each figure on both sides, with the sample behind it. A side with no sample has no figure, and so no change."""

from collections.abc import Iterator, Sequence

from meshhub.analysis.samples import samples_of
from meshhub.changes.explaining.groups import Group
from meshhub.changes.explaining.verdicts import interval_of_difference
from meshhub.common.value import Value
from meshhub.dataset import Dataset
from meshhub.diff.explanations import failure_design_effects

FAILURE_RATE, P95, SPEND, PASS_HAT_K = "failureRate", "p95DurationMs", "spendPerExecutionUsd", "passHatK"

_Z = 1.959964  # 95%, two-sided
_DIGITS = 12  # beyond these, two floats differ only by their rounding


class Sample(Value, frozen=True):
    """`value` is over `size` executions or eval cases. `count` is a share's numerator, and `runs` the k of pass^k."""

    value: float
    size: int
    count: int | None = None
    runs: int | None = None


class Figure(Value, frozen=True, kw_only=True):
    """`change` is new less old. For a failure rate, `interval` holds the change with 95% confidence."""

    application: str
    name: str
    suite: str | None = None
    old: Sample | None = None
    new: Sample | None = None
    change: float | None = None
    interval: tuple[float, float] | None = None


def compare_figures(old_hub: Dataset, new_hub: Dataset) -> list[Figure]:
    olds, news = dict(_samples(old_hub)), dict(_samples(new_hub))
    rated = sorted(key[0] for key in olds.keys() & news.keys() if key[1] == FAILURE_RATE)
    effects = dict(zip(rated, failure_design_effects(old_hub, new_hub, [Group.of([it]) for it in rated]), strict=True))
    figures = []
    for key in sorted(olds.keys() | news.keys()):
        (application, name, suite), old, new = key, olds.get(key), news.get(key)
        is_rate = name == FAILURE_RATE
        figures.append(
            Figure(
                application=application,
                name=name,
                suite=suite if name == PASS_HAT_K else None,
                old=old,
                new=new,
                change=round(new.value - old.value, _DIGITS) + 0 if old and new else None,
                interval=interval_of_change(old, new, effects[application]) if old and new and is_rate else None,
            )
        )
    return figures


def _samples(dataset: Dataset) -> Iterator[tuple[tuple[str, str, str], Sample]]:
    samples = samples_of(dataset.engine)
    for name, records in dataset.records.items():
        ended, timed = samples[name]
        if ended:
            yield (name, FAILURE_RATE, ""), Sample(records.failure_rate, ended, records.failed)
        if records.p95_duration_ms is not None:
            yield (name, P95, ""), Sample(records.p95_duration_ms, timed)
        yield (name, SPEND, ""), Sample(records.spend_usd / records.executions, records.executions)
    for name, suites in dataset.suites.items():
        for each in suites:
            if each.cases:
                sample = Sample(each.pass_hat_k / each.cases, each.cases, each.pass_hat_k, each.runs)
                yield (name, PASS_HAT_K, each.suite), sample


def interval_of_change(old: Sample, new: Sample, design_effects: Sequence[float] = (1, 1)) -> tuple[float, float]:
    """Executions of one conversation or request share their luck, so each size is divided by its design effect."""
    old_size, new_size = old.size / design_effects[0], new.size / design_effects[1]
    low, high = interval_of_difference(old.value, old_size, new.value, new_size, _Z)
    return round(low, 6), round(high, 6)
