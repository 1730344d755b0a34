"""Refuses a `--tenant`, `--application` or `--team` that names nothing, since its empty report would look healthy."""

from meshhub.common.errors import UsageError
from meshhub.common.nearest import no_such_name
from meshhub.dataset import Dataset


def require_known_names(*datasets: Dataset) -> None:
    """Raises for a tenant, an application or a team that none of them has. They are closed then."""
    settings = datasets[0].settings
    if not (settings.tenants or settings.focus):
        return
    seen = [row for each in datasets for row in each.engine.tuples("narrowing/names")]
    applications = {name for name, _ in seen}.union(*(each.whole.applications for each in datasets))
    faults = [
        *(no_such_name("--tenant", name, known) for known in [{id_ for _, id_ in seen}] for name in settings.tenants),
        *(no_such_name("--application", name, applications) for name in settings.applications),
    ]
    for team in settings.teams:
        if applications.isdisjoint(members := settings.config.members_of(team)):
            faults.append(f"--team {team}: no input names any of its applications, {', '.join(members)}")
    for fault in filter(None, faults):
        for each in datasets:
            each.close()
        raise UsageError("usage.option-value", fault)
