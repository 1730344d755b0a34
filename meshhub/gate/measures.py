"""Measures the figures that a limit can be set on. A figure that the inputs cannot give is unknown, and never 0."""

from collections import defaultdict
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from meshhub.analysis.samples import Samples, samples_of
from meshhub.common.quantities import read_count, read_dollars, read_milliseconds, read_share
from meshhub.common.text import counted, format_duration, format_percent, format_usd
from meshhub.common.times import format_time
from meshhub.dataset import Dataset
from meshhub.model.dependencies import Dependency
from meshhub.model.drift import Route

_CLOCK_SKEW = timedelta(minutes=5)
_NO_RECORDS = "it has no records"


class Measured(NamedTuple):
    """A figure, with `words` that say what it rests on, or why there is no `value`.

    A missing value makes the limit unchecked, unless `is_breach` says that its absence fails the limit.
    """

    value: float | None
    words: str
    is_breach: bool = False
    is_lower_bound: bool = False


class Meter:
    """Measures each figure for the application `name`."""

    def __init__(self, dataset: Dataset, now: datetime) -> None:
        self._dataset = dataset
        self._records = dataset.records
        self._now = now

    @cached_property
    def _samples(self) -> defaultdict[str, Samples]:
        return defaultdict(lambda: Samples(0, 0), samples_of(self._dataset.engine))

    @cached_property
    def _stray_routes(self) -> defaultdict[str, list[Route]]:
        routes = defaultdict(list)
        for route in self._dataset.drift.undeclared_calls:
            routes[route.from_].append(route)
        return routes

    @cached_property
    def _dependencies(self) -> defaultdict[str, list[Dependency]]:
        """The dependencies by application.

        Models known only from AGBoss records are left out, since a record does not show whether a model call failed.
        """
        found = defaultdict(list)
        for each in self._dataset.dependencies:
            if each.kind != "model" or each.failed_calls or each.p95_duration_ms is not None:
                found[each.application].append(each)
        return found

    @cached_property
    def _unpriced_calls(self) -> dict[str, int]:
        return dict(self._dataset.engine.tuples("gate/unpriced_calls"))

    @cached_property
    def last_starts(self) -> dict[str, tuple[datetime | None, int]]:
        """By application: its last start that is not in the future, and the number of starts that are.

        A start in the future is ignored, since it would make the application look fresh until then.
        """
        latest = self._now.timestamp() + _CLOCK_SKEW.total_seconds()
        return {
            name: (last, later) for name, last, later in self._dataset.engine.tuples("gate/last_starts", latest=latest)
        }

    def failure_rate(self, name: str) -> Measured:
        if not (ended := self._samples[name].ended):
            return Measured(None, "none of its executions ended" if name in self._records else _NO_RECORDS)
        records = self._records[name]
        return Measured(records.failure_rate, f"{records.failed} of {counted(ended, 'ended execution')}")

    def dependency_failure_rate(self, name: str) -> Measured:
        """The highest failure rate among the application's dependencies."""
        if not (own := self._dependencies[name]):
            lack = "it has no call of a dependency that could be seen to fail"
            return Measured(None, lack if name in self._records else _NO_RECORDS)
        worst = max(own, key=lambda each: (each.failure_rate, each.calls))
        words = f"{worst.failed_calls} of {counted(worst.calls, 'call')} of the {worst.kind} {worst.name}"
        if len(own) > 1:
            words += f", the highest of {len(own)} dependencies"
        return Measured(worst.failure_rate, words)

    def p95(self, name: str) -> Measured:
        if not (timed := self._samples[name].timed):
            return Measured(None, "none of its executions has a duration" if name in self._records else _NO_RECORDS)
        return Measured(self._records[name].p95_duration_ms, f"over {counted(timed, 'execution')}")

    def daily_spend(self, name: str) -> Measured:
        if name not in self._records:
            return Measured(None, _NO_RECORDS)
        if name in self._dataset.traced and self._dataset.traces_lack_model_calls:
            return Measured(None, "the traces hold no model call at all, so what was spent is not known")
        days = self._records[name].spend_by_day
        most = max(days, key=lambda day: day.usd)
        words = f"on {most.day}, the highest of {counted(len(days), 'day')}"
        if unpriced := self._unpriced_calls.get(name):
            words = f"{counted(unpriced, 'unpriced model call')}; {format_usd(most.usd)} is known {words}"
        if is_sampled := name in self._dataset.sampled:
            words += "; only a sample of its traces was kept"
        # The sum is exact, but may be a last bit off as a float, which must not tip it over an equal limit.
        return Measured(float(f"{most.usd:.15g}"), words, is_lower_bound=bool(unpriced) or is_sampled)

    def lost_pass_hat_k(self, name: str) -> Measured:
        suites = self._dataset.suites.get(name, [])
        if not (cases := sum(suite.cases for suite in suites)):
            return Measured(None, "it has no eval case")
        lost = {suite.suite: suite.cases - suite.pass_hat_k for suite in suites if not suite.always_passes}
        where = ", in " + ", ".join(lost) if lost else ""
        return Measured(sum(lost.values()), f"of {counted(cases, 'case')}{where}")

    def undeclared_calls(self, name: str) -> Measured:
        snapshot, routes = self._dataset.newest.get(name), self._stray_routes[name]
        if not (snapshot and snapshot.contracts):
            return Measured(None, "it has no readable contracts")
        words = ", ".join(f"{each.calls} to {each.to} by {each.tool or each.workflow}" for each in routes)
        if name not in self._records:  # its receivers may still have seen some
            words = ", ".join(filter(None, (words, _NO_RECORDS)))
        calls = sum(route.calls for route in routes)
        return Measured(calls, words or "every call has a contract", is_lower_bound=name not in self._records)

    def record_age(self, name: str) -> Measured:
        if name not in self._records:
            has_files = name in self._dataset.newest or name in self._dataset.suites
            # An interface may be a third party's, so it is no reason to expect records.
            is_described = has_files or any(each.name == name for each in self._dataset.interfaces)
            return Measured(None, _NO_RECORDS if is_described else "it has no files of its own", is_breach=has_files)
        last, _ = self.last_starts[name]
        if last is None:
            return Measured(None, f"it has no record from before {format_time(self._now)}", is_breach=True)
        return Measured(max(0, (self._now - last) / timedelta(milliseconds=1)), f"started {format_time(last)}")


class Measure(NamedTuple):
    """One kind of limit: its title, and how to parse the limit, format a value and measure it."""

    title: str
    read: Callable[[str], float]
    show: Callable[[float], str]
    take: Callable[[Meter, str], Measured]


def _age(milliseconds: float) -> str:
    days = milliseconds / 86_400_000
    return f"{days:.1f} d" if days >= 2 else format_duration(milliseconds)


RECORD_AGE = "max-record-age"

# The key is the limit's name, both as a flag and in the settings.
MEASURES = {
    "max-failure-rate": Measure("failure rate", read_share, format_percent, Meter.failure_rate),
    "max-dependency-failure-rate": Measure(
        "dependency failure rate", read_share, format_percent, Meter.dependency_failure_rate
    ),
    "max-p95": Measure("p95 duration", read_milliseconds, format_duration, Meter.p95),
    "max-daily-spend": Measure("daily spend", read_dollars, format_usd, Meter.daily_spend),
    "max-lost-pass-hat-k": Measure("cases that lost pass^k", read_count, str, Meter.lost_pass_hat_k),
    "max-undeclared-calls": Measure("undeclared calls", read_count, str, Meter.undeclared_calls),
    RECORD_AGE: Measure("age of the last record", read_milliseconds, _age, Meter.record_age),
}
