"""All that is known of each application, for its card and for the API."""

from collections import defaultdict
from typing import NamedTuple

from meshhub.analysis.versions import version_key
from meshhub.common.text import format_percent
from meshhub.common.value import Value
from meshhub.dataset import Dataset
from meshhub.model.declared import Channel, Suite, Workflow
from meshhub.model.observed import RecordHealth
from meshhub.report.attention import FAILING_SHARE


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


class Standing(NamedTuple):
    """An application's health in a sign and a few words, so that it never rests on colour."""

    level: str
    sign: str
    words: str


def applications_of(dataset: Dataset) -> dict[str, Application]:
    """By name, in name order. Versions are the snapshots' and then those of records and runs, each lowest first."""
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


def standing_of(application: Application) -> Standing:
    records = application.records
    words = f"{format_percent(records.failure_rate)} failed" if records else "no records"
    if not all(suite.always_passes for suite in application.suites):
        return Standing("warn", "!", f"{words} · lost pass^k")
    if records is None:
        return Standing("none", "?", words)
    return Standing("warn", "!", words) if records.failure_rate >= FAILING_SHARE else Standing("good", "✓", words)
