"""Joins each application's figures, which SQL works out, into one value."""

from collections import defaultdict

from meshhub.engine.engine import Engine
from meshhub.model.observed import DaySpend, RecordHealth
from meshhub.times import format_time


def record_health(engine: Engine) -> dict[str, RecordHealth]:
    """By application, for those that have records."""
    days: defaultdict[str, list[DaySpend]] = defaultdict(list)
    for application, day, usd in engine.tuples("daily_spend"):
        days[application].append(DaySpend(day, usd))
    codes: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for application, code, executions in engine.tuples("error_codes"):
        codes[application][code] = executions
    health = {}
    for row in engine.dicts("health"):
        application = row.pop("application")
        row |= {key: format_time(row[key]) for key in ("first_started_at", "last_started_at")}
        health[application] = RecordHealth(**row, error_codes=codes[application], spend_by_day=days[application])
    return health
