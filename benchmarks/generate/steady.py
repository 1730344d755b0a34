"""Bare records of applications that are steady, or that change once, for measuring the search for changes.

Traffic has a daily and a weekly rhythm. Durations and spend are log-normal, and 2% of durations have a Pareto tail.
`TRAFFIC` lists the ways in which executions may depend on each other.
"""

import math
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import NamedTuple

from meshhub.common.times import format_epoch_ms

APPLICATIONS, DAYS = 40, 28
SIDE = 1000  # executions before a planted change, and after it
PLANTED = ("failureRate", "p95DurationMs", "spendPerExecutionUsd")


class Traffic(NamedTuple):
    """Executions arrive in groups, whose sizes are geometric. A group has one workflow."""

    mean_group: float = 1
    mean_gap_ms: float = 1  # between the executions of a group
    shared_variance: float = 0  # the share of the variance of log durations and spend that is their group's
    shared_failures: float = 0  # the share of failures that come from groups in which half of the executions fail
    session: str | None = None  # the thread's id, with {} for the group's number
    retries: int = 0  # of a request that failed, each after some seconds; seven in ten fail again
    wander: float = 0  # the standard deviation of a factor on all durations, which forgets itself in 2 to 12 hours
    tools: int = 0  # that each execution calls; they fail and take time as its kind does, by draws of their own


TRAFFIC = {
    "independent": Traffic(),
    "one-session": Traffic(session="main"),
    "bursts": Traffic(mean_group=10, mean_gap_ms=5000, shared_variance=0.1),
    "conversations": Traffic(5, 90_000, shared_variance=0.4, shared_failures=0.5, session="chat-{}"),
    "retries": Traffic(retries=3),
    "wandering": Traffic(wander=0.15),
    "dependencies": Traffic(2, 90_000, shared_variance=0.2, shared_failures=0.2, session="chat-{}", tools=3),
}

_HOUR_MS = 3_600_000
_FIRST_MONDAY_MS = 1_791_158_400_000  # 5 October 2026
_LINE = (
    '{{"kind":"agboss.execution-record","schema":1,"executionId":"{0}","rootExecutionId":"{0}","tenantId":"t",{7}'
    '"application":{{"name":"{1}"}},"workflow":{{"name":"{2}"}},"status":"{3}","startedAt":"{4}","endedAt":"{5}",'
    '"spend":{{"totalUsd":{6:.7f}}},"steps":[],"toolCalls":[{8}],"children":[]}}\n'
)
_CALL = (
    '{{"step":{{"component":{{"name":"tool-{0}"}},"idempotencyKey":"k"}},'
    '"status":"{1}","startedAt":"{2}","endedAt":"{3}"}}'
)


def steady_mesh(folder: Path, seed: int, traffic: Traffic, applications: int = APPLICATIONS) -> None:
    """Each application runs 5 to 500 times a day, and fails 0.5% to 10% of the time."""
    random = Random(seed)
    for number in range(applications):
        starts = _starts(random, round(DAYS * _between(random, 5, 500)), DAYS, traffic)
        _write(folder, f"app-{number}", random, starts, traffic, _between(random, 0.005, 0.1))


def planted_mesh(
    folder: Path, figure: str, applications: int, seed: int, traffic: Traffic, side: int = SIDE
) -> dict[str, list[int]]:
    """Halfway, failures go from 2% to 10%, or durations or spend grow by half. Gives each application's starts."""
    random = Random(f"{figure} {seed}")
    starts = {
        f"app-{number}": _starts(random, 2 * side, random.choice((7, 14, DAYS)), traffic)
        for number in range(applications)
    }
    for name, own in starts.items():
        _write(folder, name, random, own, traffic, 0.02, figure)
    return {name: [start for start, _ in own] for name, own in starts.items()}


def _between(random: Random, least: float, most: float) -> float:
    return math.exp(random.uniform(math.log(least), math.log(most)))


def _starts(random: Random, count: int, days: int, traffic: Traffic) -> list[tuple[int, int]]:
    """Each execution's start with the number of its group, oldest first."""
    peak, swing, weekend = random.uniform(9, 17), random.uniform(0.5, 1), random.uniform(0.05, 0.6)
    hours = range(24 * days)
    weights = ((1 + swing * math.cos((at - peak) * math.pi / 12)) * (weekend if at % 168 >= 120 else 1) for at in hours)
    starts: list[tuple[int, int]] = []
    for group, hour in enumerate(random.choices(hours, cum_weights=list(accumulate(weights)), k=count)):
        starts.append((_FIRST_MONDAY_MS + hour * _HOUR_MS + random.randrange(_HOUR_MS), group))
        while traffic.mean_group > 1 and random.random() > 1 / traffic.mean_group:
            starts.append((starts[-1][0] + round(random.expovariate(1 / traffic.mean_gap_ms)), group))
        if len(starts) >= count:
            break
    return sorted(starts[:count])


def _wandering(random: Random, deviation: float) -> Iterator[float]:
    """The logarithm of each hour's factor."""
    kept, level = math.exp(-1 / _between(random, 2, 12)), random.gauss(0, deviation)
    for _ in range(24 * (DAYS + 1)):
        yield (level := kept * level + random.gauss(0, deviation * math.sqrt(1 - kept**2)))


def _call(random: Random, tool: int, start: int, usual_ms: float, failing: float) -> str:
    end = start + round(usual_ms * random.lognormvariate(0, 0.6))
    status = "failed" if random.random() < failing else "succeeded"
    return _CALL.format(tool, status, format_epoch_ms(start), format_epoch_ms(end))


def _write(
    folder: Path,
    name: str,
    random: Random,
    starts: list[tuple[int, int]],
    traffic: Traffic,
    failing: float,
    planted: str = "",
) -> None:
    workflows = [(f"flow-{n}", _between(random, 1000, 8000), _between(random, 0.002, 0.02)) for n in range(3)]
    workflows = workflows[: random.randint(1, 3)]
    time_spread, spend_spread = random.uniform(0.4, 1), random.uniform(0.3, 0.9)
    hourly = list(_wandering(random, traffic.wander))
    shared, own = math.sqrt(traffic.shared_variance), math.sqrt(1 - traffic.shared_variance)
    groups = {
        group: (random.choice(workflows), shared * random.gauss(), shared * random.gauss(), random.random())
        for group in sorted({group for _, group in starts})
    }
    with (folder / f"{name}.jsonl").open("w") as file:
        for number, (start, group) in enumerate(starts):
            moved = planted if 2 * number >= len(starts) else ""
            (workflow, usual_ms, usual_usd), time_luck, spend_luck, luck = groups[group]
            usual_ms *= math.exp(hourly[(start - _FIRST_MONDAY_MS) // _HOUR_MS]) * (1.5 if moved == PLANTED[1] else 1)
            usual_usd *= 1.5 if moved == PLANTED[2] else 1
            rate = 0.1 if moved == PLANTED[0] else failing
            chance = rate * (1 - traffic.shared_failures) + (0.5 if luck < 2 * rate * traffic.shared_failures else 0)
            thread = f'"threadId":"{traffic.session.format(group)}",' if traffic.session else ""
            for attempt in range(1 + traffic.retries):
                ms = usual_ms * math.exp(time_spread * (time_luck + own * random.gauss()))
                ms *= min(2 * random.paretovariate(1.2), 1000) if random.random() < 0.02 else 1
                usd = usual_usd * math.exp(spend_spread * (spend_luck + own * random.gauss()))
                status = "failed" if random.random() < (0.7 if attempt else chance) else "finished"
                times = (format_epoch_ms(start + 10_000 * attempt + each) for each in (0, round(ms)))
                tool_ms = usual_ms * math.exp(time_spread * time_luck) / 4
                calls = ",".join(_call(random, tool, start, tool_ms, chance) for tool in range(traffic.tools))
                file.write(_LINE.format(f"{number}.{attempt}", name, workflow, status, *times, usd, thread, calls))
                if status == "finished":
                    break
