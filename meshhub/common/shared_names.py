"""Expands short names of applications. If several namespaces each have an `api`, typing `api` means all of them."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import TypeVar

from meshhub.common.settings import Settings

SharedNames = Mapping[str, Sequence[str]]  # Maps a short name to the full names of those that share it.
Item = TypeVar("Item")


def by_full_name(items: Mapping[str, Item], shared: SharedNames) -> dict[str, Item]:
    """Replaces each short name among the keys with its full names. An entry under a full name takes precedence."""
    spread = {full: item for name, item in items.items() for full in shared.get(name, ())}
    return spread | {name: item for name, item in items.items() if name not in shared}


def with_full_names(settings: Settings, shared: SharedNames) -> Settings:
    applications = list(by_full_name(dict.fromkeys(settings.applications), shared))
    config = dataclasses.replace(settings.config, teams=by_full_name(settings.config.teams, shared))
    return dataclasses.replace(settings, applications=applications, config=config)
