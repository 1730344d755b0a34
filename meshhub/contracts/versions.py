"""Orders versions, and finds those that describe an application: its highest, and any that it was rolled back to."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from meshhub.model.declared import Snapshot
from meshhub.model.interfaces import Interface, InterfaceKind

LastStarts = Mapping[str, datetime]  # when each version of one application last started
_Natural = list[tuple[str, int, str]]

_TEXT_THEN_DIGITS = re.compile(r"([^0-9]*)([0-9]*)")
_LEADING_V = re.compile(r"^[vV](?=[0-9])")
_DOTTED = re.compile(r"([0-9]+(?:\.[0-9]+)+)(-[^+]+)?(\+.*)?", re.DOTALL)


def version_key(version: str) -> tuple[_Natural, bool, _Natural, _Natural, str]:
    """A total order in which digits compare as numbers, and `1.0.0-rc.1` comes before `1.0.0`."""
    bare = bare_version(version)
    dotted = _DOTTED.fullmatch(bare)
    release, prerelease, build = dotted.groups("") if dotted else (bare, "", "")
    return _natural(release), not prerelease, _natural(prerelease), _natural(build), version


def bare_version(version: str) -> str:
    """Removes the leading `v` of a tag such as `v1.2.0`."""
    return _LEADING_V.sub("", version)


def _natural(text: str) -> _Natural:
    # Numbers are compared by length and then as text, since `int` refuses thousands of digits.
    parts = ((words, digits.lstrip("0")) for words, digits in _TEXT_THEN_DIGITS.findall(text))
    return [(words, len(digits), digits) for words, digits in parts]


def newest_snapshots(snapshots: Iterable[Snapshot]) -> dict[str, Snapshot]:
    """The snapshot with the highest version of each application, in the order that they were first read."""
    newest: dict[str, Snapshot] = {}
    for snapshot in snapshots:
        if version_key(snapshot.version) > version_key(newest.setdefault(snapshot.name, snapshot).version):
            newest[snapshot.name] = snapshot
    return newest


def rolled_back_to(highest: str, last: LastStarts) -> list[str]:
    """The lower versions that started an execution after `highest` last did. Empty if `highest` never ran."""
    own = [started_at for version, started_at in last.items() if bare_version(version) == bare_version(highest)]
    lower = [each for each in last if version_key(bare_version(each)) < version_key(bare_version(highest))]
    return [each for each in lower if own and last[each] > max(own)]


def interfaces_by_kind(interfaces: Iterable[Interface]) -> dict[tuple[str, InterfaceKind], list[Interface]]:
    """Groups the interfaces by application and kind, highest version first and those without one last."""
    found: dict[tuple[str, InterfaceKind], list[Interface]] = {}
    for each in sorted(interfaces, key=lambda each: version_key(each.version or ""), reverse=True):
        found.setdefault((each.name, each.kind), []).append(each)
    return dict(sorted(found.items()))


def running_interfaces(versions: Sequence[Interface], last: LastStarts) -> list[Interface]:
    """The deployed ones among `versions`, which is sorted highest first: the first, and any rolled back to."""
    later = set(map(bare_version, rolled_back_to(versions[0].version or "", last))) if versions else set()
    return [*versions[:1], *(each for each in versions[1:] if bare_version(each.version or "") in later)]
