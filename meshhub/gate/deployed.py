"""Which versions of each application are running. After a rollback that is not just the highest."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime

from meshhub.common.config import faults_of
from meshhub.common.errors import UsageError
from meshhub.contracts.versions import version_key
from meshhub.dataset import Dataset
from meshhub.gate.policy import Policy
from meshhub.model.declared import Snapshot

Running = dict[str, list[Snapshot]]  # by application, the highest version first


def stated_versions(flags: Sequence[str]) -> dict[str, list[str]]:
    """From each `--deployed APP=VERSION`. An application that is given twice runs both."""
    stated = defaultdict(list)
    for flag in flags:
        name, _, version = (part.strip() for part in flag.rpartition("="))
        if not (name and version):
            raise UsageError("usage.option-value", f"--deployed {flag[:80]!r} is not APP=VERSION, as in billing=1.9.0")
        stated[name].append(version)
    return dict(stated)


def stated_snapshots(dataset: Dataset, flags: Mapping[str, Sequence[str]], policy: Policy) -> Running:
    """A flag comes before the settings. An application that no input names is reported elsewhere."""
    try:
        stated = {name: _snapshots_at(dataset, name, versions) for name, versions in flags.items()}
    except ValueError as error:
        raise UsageError("usage.option-value", f"--deployed: {error}") from None
    with faults_of(policy.file):
        wanted = (each for each in policy.versions.items() if each[0] in {*dataset.applications} - {*stated})
        return {name: _snapshots_at(dataset, name, [version]) for name, version in wanted} | stated


def _snapshots_at(dataset: Dataset, name: str, versions: Sequence[str]) -> list[Snapshot]:
    """A `ValueError` says which version has no snapshot, since another's contracts prove nothing of it."""
    own = {each.version: each for each in dataset.reading.snapshots if each.name == name}
    loosely = {version.lstrip("vV"): each for version, each in own.items()}  # a tag has a leading `v`
    found = {}
    for version in versions:
        if not (snapshot := own.get(version) or loosely.get(version.lstrip("vV"))):
            known = ", ".join(sorted(own, key=version_key)[-10:]) or "none"
            raise ValueError(f"no snapshot describes {name} {version}; its snapshots: {known}")
        found[snapshot.version] = snapshot
    return _highest_first(found)


def later_versions(dataset: Dataset) -> dict[str, list[str]]:
    """By application, the lower versions with a record that started after the last one of its highest snapshot."""
    last: defaultdict[str, dict[str, datetime]] = defaultdict(dict)
    for name, version, started_at in dataset.engine.tuples("gate/last_starts_by_version"):
        last[name][version] = started_at
    return {
        name: [
            version
            for version, started_at in last[name].items()
            if started_at > last[name][newest.version] and version_key(version) < version_key(newest.version)
        ]
        for name, newest in dataset.newest.items()
        if newest.version in last[name]
    }


def running_versions(dataset: Dataset, stated: Running, later: Mapping[str, Sequence[str]]) -> Running:
    found = {name: {newest.version: newest} for name, newest in dataset.newest.items()}
    for each in dataset.reading.snapshots:
        if each.version in later.get(each.name, ()):
            found[each.name][each.version] = each
    return {name: stated.get(name) or _highest_first(own) for name, own in found.items()}


def _highest_first(by_version: Mapping[str, Snapshot]) -> list[Snapshot]:
    return [by_version[version] for version in sorted(by_version, key=version_key, reverse=True)]
