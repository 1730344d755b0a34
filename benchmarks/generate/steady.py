"""Bare records of applications that are steady, or that change once, for measuring the search for changes.

Traffic has a daily and a weekly rhythm. Durations and spend are log-normal, and 2% of durations have a Pareto tail.
"""

import math
from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path
from random import Random

from meshhub.common.times import format_epoch_ms

APPLICATIONS, DAYS = 40, 28
SIDE = 1000  # executions before a planted change, and after it
PLANTED = ("failureRate", "p95DurationMs", "spendPerExecutionUsd")

_HOUR_MS = 3_600_000
_FIRST_MONDAY_MS = 1_791_158_400_000  # 5 October 2026
_LINE = (
    '{{"kind":"agboss.execution-record","schema":1,"executionId":"{0}","rootExecutionId":"{0}","tenantId":"t",'
    '"application":{{"name":"{1}"}},"workflow":{{"name":"{2}"}},"status":"{3}","startedAt":"{4}","endedAt":"{5}",'
    '"spend":{{"totalUsd":{6:.7f}}},"steps":[],"toolCalls":[],"children":[]}}\n'
)


def steady_mesh(folder: Path, seed: int) -> None:
    """Each application runs 5 to 500 times a day, and fails 0.5% to 10% of the time."""
    random = Random(seed)
    for number in range(APPLICATIONS):
        starts = _starts(random, round(DAYS * _between(random, 5, 500)), DAYS)
        _write(folder, f"app-{number}", random, starts, _between(random, 0.005, 0.1))


def planted_mesh(folder: Path, figure: str, applications: int, seed: int) -> dict[str, list[int]]:
    """Halfway, failures go from 2% to 10%, or durations or spend grow by half. Gives each application's starts."""
    random = Random(f"{figure} {seed}")
    starts = {
        f"app-{number}": _starts(random, 2 * SIDE, random.choice((7, 14, DAYS))) for number in range(applications)
    }
    for name, own in starts.items():
        _write(folder, name, random, own, 0.02, figure)
    return starts


def _between(random: Random, least: float, most: float) -> float:
    return math.exp(random.uniform(math.log(least), math.log(most)))


def _starts(random: Random, count: int, days: int) -> list[int]:
    peak, swing, weekend = random.uniform(9, 17), random.uniform(0.5, 1), random.uniform(0.05, 0.6)
    hours = range(24 * days)
    weights = ((1 + swing * math.cos((at - peak) * math.pi / 12)) * (weekend if at % 168 >= 120 else 1) for at in hours)
    drawn = random.choices(hours, cum_weights=list(accumulate(weights)), k=count)
    return sorted(_FIRST_MONDAY_MS + hour * _HOUR_MS + random.randrange(_HOUR_MS) for hour in drawn)


def _write(folder: Path, name: str, random: Random, starts: Iterable[int], failing: float, planted: str = "") -> None:
    workflows = [(f"flow-{n}", _between(random, 1000, 8000), _between(random, 0.002, 0.02)) for n in range(3)]
    workflows = workflows[: random.randint(1, 3)]
    time_spread, spend_spread = random.uniform(0.4, 1), random.uniform(0.3, 0.9)
    with (folder / f"{name}.jsonl").open("w") as file:
        for number, start in enumerate(starts):
            moved = planted if number >= SIDE else ""
            workflow, ms, usd = random.choice(workflows)
            ms *= math.exp(random.gauss(0, time_spread)) * (1.5 if moved == "p95DurationMs" else 1)
            ms *= min(2 * random.paretovariate(1.2), 1000) if random.random() < 0.02 else 1
            usd *= math.exp(random.gauss(0, spend_spread)) * (1.5 if moved == "spendPerExecutionUsd" else 1)
            status = "failed" if random.random() < (0.1 if moved == "failureRate" else failing) else "finished"
            times = format_epoch_ms(start), format_epoch_ms(start + round(ms))
            file.write(_LINE.format(number, name, workflow, status, *times, usd))
