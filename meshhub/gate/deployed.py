"""Which versions of each application are running. After a rollback that is not just the highest."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime

from meshhub.common.config import faults_of
from meshhub.common.errors import UsageError
from meshhub.contracts.versions import LastStarts, bare_version, rolled_back_to, version_key
from meshhub.dataset import Dataset
from meshhub.gate.policy import Policy
from meshhub.model.declared import Snapshot
from meshhub.model.inputs import Described
from meshhub.model.interfaces import Interface

Running = dict[str, list[Snapshot]]  # by application, the highest version first


def described(content: Snapshot | Interface) -> Described:
    return Described(content.name, content.version or "", content.file)


def stated_versions(option: str, flags: Sequence[str]) -> dict[str, list[str]]:
    """By application, from each APP=VERSION of the option. An application may be given twice."""
    stated = defaultdict(list)
    for flag in flags:
        name, _, version = (part.strip() for part in flag.rpartition("="))
        if not (name and version):
            raise UsageError("usage.option-value", f"{option} {flag[:80]!r} is not APP=VERSION, as in billing=1.9.0")
        stated[name].append(version)
    return dict(stated)


def known_versions(dataset: Dataset, flags: Mapping[str, Sequence[str]], policy: Policy) -> dict[str, Sequence[str]]:
    """What the flags state, and else the settings. An application that no input names is reported elsewhere."""
    try:
        for name, versions in flags.items():
            _require_a_file(dataset, name, versions)
    except ValueError as error:
        raise UsageError("usage.option-value", f"--deployed: {error}") from None
    unstated = {*dataset.applications} - {*flags}
    configured = {name: [version] for name, version in policy.versions.items() if name in unstated}
    with faults_of(policy.file):
        for name, versions in configured.items():
            _require_a_file(dataset, name, versions)
    return {**configured, **flags}


def _require_a_file(dataset: Dataset, name: str, versions: Sequence[str]) -> None:
    """A `ValueError` says which version has none, since another version's contracts prove nothing of it."""
    snapshots = {each.version for each in dataset.reading.snapshots if each.name == name}
    published = {each.version or "" for each in dataset.reading.interfaces if each.name == name}
    noun, own = ("interface", published) if published and not snapshots else ("snapshot", snapshots)
    for version in versions:
        if bare_version(version) not in map(bare_version, own):
            known = ", ".join(sorted(filter(None, own), key=version_key)[-10:]) or "none"
            raise ValueError(f"no {noun} describes {name} {version}; its {noun}s: {known}")


def stated_snapshots(dataset: Dataset, stated: Mapping[str, Sequence[str]]) -> Running:
    """Those of the `known_versions`, for the applications that have snapshots."""
    found = {}
    for name in stated.keys() & dataset.newest.keys():
        own = {each.version: each for each in dataset.reading.snapshots if each.name == name}
        loosely = {bare_version(version): each for version, each in own.items()}
        chosen = (own.get(version) or loosely[bare_version(version)] for version in stated[name])
        found[name] = _highest_first({each.version: each for each in chosen})
    return found


def last_starts(dataset: Dataset) -> dict[str, LastStarts]:
    """By application."""
    last: defaultdict[str, dict[str, datetime]] = defaultdict(dict)
    for name, version, started_at in dataset.engine.tuples("gate/last_starts_by_version"):
        last[name][version] = started_at
    return dict(last)


def later_versions(dataset: Dataset) -> dict[str, list[str]]:
    """By application, the lower versions with a record that started after the last one of its highest snapshot."""
    last = last_starts(dataset)
    return {name: rolled_back_to(newest.version, last.get(name, {})) for name, newest in dataset.newest.items()}


def running_versions(dataset: Dataset, stated: Running, later: Mapping[str, Sequence[str]]) -> Running:
    found = {name: {newest.version: newest} for name, newest in dataset.newest.items()}
    for each in dataset.reading.snapshots:
        if each.version in later.get(each.name, ()):
            found[each.name][each.version] = each
    return {name: stated.get(name) or _highest_first(own) for name, own in found.items()}


def _highest_first(by_version: Mapping[str, Snapshot]) -> list[Snapshot]:
    return [by_version[version] for version in sorted(by_version, key=version_key, reverse=True)]
