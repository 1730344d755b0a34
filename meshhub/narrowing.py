"""Refuses a tenant, application, team or `--where` that matches nothing, since an empty report would look healthy."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from meshhub.common.dimensions import Condition
from meshhub.common.errors import UsageError
from meshhub.common.text import no_such_name
from meshhub.dataset import Dataset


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


def _condition_faults(datasets: Sequence[Dataset], between: Sequence[Condition]) -> Iterator[str | None]:
    conditions = sorted({condition for each in datasets for condition in each.settings.conditions})
    if not conditions:
        return
    rows = [row for each in datasets for row in each.engine.tuples("narrowing/asked_values")]
    teams = datasets[0].settings.config.teams
    rows += [(name, "team", [teams[name]]) for name in {row[0] for row in rows} & teams.keys()]
    values: defaultdict[str, set[str]] = defaultdict(set)
    for application, key, nearest in rows:
        values[key].update(nearest)
        values[f"{application}:{key}"].update(nearest)
    has_window = all(each.window for each in datasets)
    for condition in conditions:
        option, key = "--between" if condition in between else "--where", condition.key
        if key not in values:
            yield no_such_name(f"{option}: the key", key, values.keys() if ":" in key else {row[1] for row in rows})
        elif not condition.is_negated:
            # A large hub reads only the shards that the window reaches, so the value may be in another.
            fault = no_such_name(f"{option} {key}: the value", condition.value, values[key])
            yield fault and fault.replace(" matches nothing", " matches nothing in the window") if has_window else fault
