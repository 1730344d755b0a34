"""Joins each application's figures, which SQL works out, into one value."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from meshhub.analysis.causes import causes_by_victim
from meshhub.common.times import format_time
from meshhub.engine.engine import Engine
from meshhub.model.causes import CauseEvidence
from meshhub.model.observed import DaySpend, RecordHealth
from meshhub.model.spend import Ledger


class Entries(NamedTuple):
    """The requests that start in one application. Those `from_outside` have no known caller."""

    requests: int
    from_outside: int


def record_health(engine: Engine) -> dict[str, RecordHealth]:
    """The counts and totals of each application that has executions, by its name."""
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


def with_details(
    health: Mapping[str, RecordHealth], engine: Engine, causes: Iterable[CauseEvidence], ledger: Ledger
) -> dict[str, RecordHealth]:
    """Adds the figures that take longer to work out: causes, own spend, and the further durations."""
    durations = {row.pop("application"): row for row in engine.dicts("health/durations")}
    counts, spend = causes_by_victim(causes), {row.application: row for row in ledger.by_application}
    return {
        name: replace(
            records,
            **durations.get(name, {}),
            causes=counts.get(name, []),
            own_spend_usd=spend[name].usd,
            unpriced_calls=spend[name].unpriced_calls,
        )
        for name, records in health.items()
    }
