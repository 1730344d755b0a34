"""All that is known of each application, for its view and for the API."""

from collections import defaultdict

from meshhub.common.value import Value
from meshhub.contracts.versions import version_key
from meshhub.dataset import Dataset
from meshhub.model.declared import Channel, Suite, Workflow
from meshhub.model.observed import RecordHealth


class Application(Value, frozen=True, kw_only=True):
    """`version`, `file`, `workflows` and `channels` are those of the newest snapshot."""

    name: str
    version: str | None = None
    versions: list[str]
    file: str | None = None
    workflows: list[Workflow]
    channels: list[Channel]
    records: RecordHealth | None = None
    suites: list[Suite]


def applications_of(dataset: Dataset) -> dict[str, Application]:
    """The applications in name order. `versions` lists those with a snapshot first, and then those that only ran."""
    described: defaultdict[str, set[str]] = defaultdict(set)
    for each in dataset.snapshots:
        described[each.name].add(each.version)
    ran: defaultdict[str, set[str]] = defaultdict(set)
    evaluated = [(run.application, run.application_version) for run in dataset.eval_runs]
    for name, version, *_ in dataset.engine.tuples("drift/versions_run") + evaluated:
        if version is not None:
            ran[name].add(version)
    applications = {}
    for health in dataset.health:
        name = health.application
        snapshot = dataset.newest.get(name)
        applications[name] = Application(
            name=name,
            version=snapshot.version if snapshot else None,
            versions=sorted(described[name], key=version_key) + sorted(ran[name] - described[name], key=version_key),
            file=snapshot.file if snapshot else None,
            workflows=snapshot.workflows if snapshot else [],
            channels=snapshot.channels if snapshot else [],
            records=health.records,
            suites=health.suites,
        )
    return applications
