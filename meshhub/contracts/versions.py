"""Which snapshot describes an application: its highest version, whatever the order of reading."""

import re
from collections.abc import Iterable

from meshhub.model.declared import Snapshot

_Natural = list[tuple[str, int, str]]

_TEXT_THEN_DIGITS = re.compile(r"([^0-9]*)([0-9]*)")
_LEADING_V = re.compile(r"^[vV](?=[0-9])")
_DOTTED = re.compile(r"([0-9]+(?:\.[0-9]+)+)(-[^+]+)?(\+.*)?", re.DOTALL)


def version_key(version: str) -> tuple[_Natural, bool, _Natural, _Natural, str]:
    """A total order in which digits compare as numbers, and `1.0.0-rc.1` comes before `1.0.0`."""
    bare = _LEADING_V.sub("", version)
    dotted = _DOTTED.fullmatch(bare)
    release, prerelease, build = dotted.groups("") if dotted else (bare, "", "")
    return _natural(release), not prerelease, _natural(prerelease), _natural(build), version


def _natural(text: str) -> _Natural:
    # By length and then as text, since `int` refuses thousands of digits.
    parts = ((words, digits.lstrip("0")) for words, digits in _TEXT_THEN_DIGITS.findall(text))
    return [(words, len(digits), digits) for words, digits in parts]


def newest_snapshots(snapshots: Iterable[Snapshot]) -> dict[str, Snapshot]:
    """By application, in the order each was first read."""
    newest: dict[str, Snapshot] = {}
    for snapshot in snapshots:
        if version_key(snapshot.version) > version_key(newest.setdefault(snapshot.name, snapshot).version):
            newest[snapshot.name] = snapshot
    return newest
