"""Asks SQL about the periods before and after each shift: their exact figures, their causes, and what was new."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, get_args

import msgspec

from meshhub.changes.shifts import Shift
from meshhub.common.times import format_epoch_ms
from meshhub.engine.engine import Engine
from meshhub.model.changes import Coincidence, EventKind, Figure, Level

_DURATIONS = ("p95DurationMs", "dependencyP95Ms")
_LEAST_CAUSE_SHARE = 0.25  # a cause is named if it accounts for this much of the change in the failure rate
_LEAST_UNSEEN_USES = 10  # a tenant or a model takes turns with others, so its absence before must be more than chance


def add_levels(engine: Engine, shifts: Sequence[Shift]) -> None:
    periods = [each | {"is_timed": shift.figure in _DURATIONS} for shift in shifts for each in periods_of([shift])]
    rows = rows_by_number(engine, "changes/levels", periods)
    for index, shift in enumerate(shifts):
        shift.before, shift.after = (_level(shift.figure, rows[2 * index + side]) for side in (0, 1))


def add_causes(engine: Engine, shifts: Sequence[Shift]) -> None:
    """Names the root causes behind each shift in a failure rate.

    If half of the difference began in one other application, that application becomes the shift's source.
    """
    rows = rows_by_number(engine, "changes/causes", periods_of(shifts))
    for index, shift in enumerate(shifts):
        sign = 1 if shift.is_worse else -1
        growth: defaultdict[tuple[str, str], float] = defaultdict(float)
        first_ms = {}
        for side, level in enumerate((shift.before, shift.after)):
            for row in rows[2 * index + side]:
                cause = row["application"], row["code"]
                growth[cause] += (sign if side else -sign) * row["executions"] / level.size
                first_ms[cause] = max(row["first_ms"], shift.at_ms) if shift.is_worse else shift.at_ms
        whole = abs(shift.after.value - shift.before.value)
        by_application: Counter[str] = Counter()
        for (application, code), part in sorted(growth.items(), key=lambda each: -each[1]):
            by_application[application] += part  # type: ignore[assignment]
            if part >= _LEAST_CAUSE_SHARE * whole:
                came, went = (code, None) if shift.is_worse else (None, code)
                at = format_epoch_ms(first_ms[application, code])
                shift.coincides.append(Coincidence(kind="cause", application=application, from_=went, to=came, at=at))
        for application, part in by_application.most_common(1):
            if application != shift.application and 2 * part >= whole:
                shift.source = application


def add_arrivals(engine: Engine, shifts: Sequence[Shift]) -> None:
    """Adds what was new near each shift, in its application and in its source: the most used of each kind."""
    asked = [(shift, name) for shift in shifts for name in (shift.application, shift.source) if name]
    windows = [
        {"application": name, "from_ms": each.around_ms[0], "near_ms": each.near_ms[0], "until_ms": each.around_ms[1]}
        for each, name in asked
    ]
    rows = rows_by_number(engine, "changes/arrivals", windows)
    for index, (shift, application) in enumerate(asked):
        found: dict[str, Coincidence] = {}
        for row in rows[index]:
            kind = row["kind"]
            is_chance = kind in ("tenant", "model") and row["expected_before"] < _LEAST_UNSEEN_USES
            if row["first_ms"] <= shift.near_ms[1] and kind not in found and not is_chance:
                replaced, at = None if kind == "tenant" else row["replaced"], format_epoch_ms(row["first_ms"])
                found[kind] = Coincidence(kind=kind, application=application, from_=replaced, to=row["value"], at=at)
        shift.coincides += found.values()
    for shift in shifts:
        shift.coincides.sort(key=lambda each: get_args(EventKind).index(each.kind))


def periods_of(shifts: Iterable[Shift]) -> list[dict[str, Any]]:
    """Two periods for each shift: the one before it, then the one after."""
    return [
        {**shift.subject._asdict(), "from_ms": start, "until_ms": stop}
        for shift in shifts
        for start, stop in ((shift.from_ms, shift.at_ms), (shift.at_ms, shift.until_ms))
    ]


def rows_by_number(engine: Engine, query: str, items: list[dict[str, Any]]) -> dict[int, list[dict[str, Any]]]:
    """Runs a query that takes `$periods`, and gives the rows for each item under that item's index."""
    rows = defaultdict(list)
    if items:
        numbered = [each | {"number": number} for number, each in enumerate(items)]
        for row in engine.dicts(query, periods=msgspec.json.encode(numbered).decode()):
            rows[row["number"]].append(row)
    return rows


def _level(figure: Figure, rows: list[dict[str, Any]]) -> Level:
    for row in rows:
        if figure in ("failureRate", "dependencyFailureRate") and row["ended"]:
            return Level(row["failed"] / row["ended"], row["ended"])
        if figure in _DURATIONS and row["timed"]:
            return Level(row["p95_duration_ms"], row["timed"])
        if figure == "spendPerExecutionUsd" and row["priced"]:
            return Level(row["own_spend_usd"] / row["priced"], row["priced"])
    return Level(0, 0)
