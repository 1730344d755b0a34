"""Joins each application's figures, which SQL works out, into one value."""

from collections import defaultdict

from meshhub.common.times import format_time
from meshhub.engine.engine import Engine
from meshhub.model.observed import DaySpend, RecordHealth


def record_health(engine: Engine) -> dict[str, RecordHealth]:
    """By application, for those that have records."""
    days: defaultdict[str, list[DaySpend]] = defaultdict(list)
    for application, day, usd in engine.tuples("health/daily_spend"):
        days[application].append(DaySpend(day, usd))
    codes: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for application, code, executions in engine.tuples("health/error_codes"):
        codes[application][code] = executions
    health = {}
    for row in engine.dicts("health/records"):
        application = row.pop("application")
        row |= {key: format_time(row[key]) for key in ("first_started_at", "last_started_at")}
        health[application] = RecordHealth(**row, error_codes=codes[application], spend_by_day=days[application])
    return health
