"""Refuses a tenant, application, team or `--where` that matches nothing, since an empty report would look healthy."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any

from meshhub.common.dimensions import Condition
from meshhub.common.errors import UsageError
from meshhub.common.text import no_such_name
from meshhub.dataset import Dataset
from meshhub.shards import startup
from meshhub.shards.parts import weight_of

# Searching outside the window resolves every shard. A typo must not cost more than these ten or so shards do.
_MOST_WEIGHT_SEARCHED = 2 * 10**9


def require_known_names(*datasets: Dataset, between: Sequence[Condition] = ()) -> None:
    """Closes the datasets and raises if an option names something that none of them has.

    `between` lists the conditions that came from `--between`, so that the message names that option and not `--where`.
    """
    for fault in filter(None, (*_name_faults(datasets), *_condition_faults(datasets, between))):
        for each in datasets:
            each.close()
        raise UsageError("usage.option-value", fault)


def _name_faults(datasets: Sequence[Dataset]) -> Iterator[str | None]:
    settings = datasets[0].settings
    if not (settings.tenants or settings.focus):
        return
    seen = [row for each in datasets for row in each.engine.tuples("narrowing/names")]
    applications = {name for name, _ in seen}.union(*(each.whole.applications for each in datasets))
    yield from (no_such_name("--tenant", name, {tenant for _, tenant in seen}) for name in settings.tenants)
    yield from (no_such_name("--application", name, applications) for name in settings.applications)
    for team in settings.teams:
        if applications.isdisjoint(members := settings.config.members_of(team)):
            yield f"--team {team}: no input names any of its applications, {', '.join(members)}"


def _condition_faults(datasets: Sequence[Dataset], between: Sequence[Condition]) -> list[str]:
    conditions = sorted({condition for each in datasets for condition in each.settings.conditions})
    if not conditions:
        return []

    def faults_in(rows: Sequence[Any]) -> list[str]:
        return list(filter(None, _unknown_conditions(conditions, between, rows, datasets[0].settings.config.teams)))

    rows = [row for each in datasets for row in each.engine.tuples("narrowing/asked_values")]
    # A hub that is cut into shards has read only those that the window reaches, and the value may be in another.
    partly_read = [each for each in datasets if each.window and startup.is_cut(each.reading, each.settings)]
    if not (faults := faults_in(rows)) or not partly_read:
        return faults
    if any(weight_of(each.reading) > _MOST_WEIGHT_SEARCHED for each in partly_read):
        return [f"{fault}. The inputs are so large that only the window was searched" for fault in faults]
    for each in partly_read:
        with closing(each.opened.engine_without_window()) as engine:
            rows += engine.tuples("narrowing/asked_values")
    return faults_in(rows)


def _unknown_conditions(
    conditions: Sequence[Condition], between: Sequence[Condition], rows: Sequence[Any], teams: Mapping[str, str]
) -> Iterator[str | None]:
    """`rows` are those of `sql/narrowing/asked_values.sql`, and `teams` has each application's team."""
    rows = [*rows, *((name, "team", [teams[name]]) for name in {row[0] for row in rows} & teams.keys())]
    values: defaultdict[str, set[str]] = defaultdict(set)
    for application, key, nearest in rows:
        values[key].update(nearest)
        values[f"{application}:{key}"].update(nearest)
    for condition in conditions:
        option, key = "--between" if condition in between else "--where", condition.key
        if key not in values:
            yield no_such_name(f"{option}: the key", key, values.keys() if ":" in key else {row[1] for row in rows})
        elif not condition.is_negated:
            yield no_such_name(f"{option} {key}: the value", condition.value, values[key])
