"""A name that applications of several namespaces share, such as `api`, stands for all of them wherever it is typed."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import TypeVar

from meshhub.common.settings import Settings

SharedNames = Mapping[str, Sequence[str]]  # by such a name, the applications' full names
Item = TypeVar("Item")


def by_full_name(items: Mapping[str, Item], shared: SharedNames) -> dict[str, Item]:
    """What is said of one application by its full name goes before what is said of all by the name that they share."""
    spread = {full: item for name, item in items.items() for full in shared.get(name, ())}
    return spread | {name: item for name, item in items.items() if name not in shared}


def with_full_names(settings: Settings, shared: SharedNames) -> Settings:
    applications = list(by_full_name(dict.fromkeys(settings.applications), shared))
    config = dataclasses.replace(settings.config, teams=by_full_name(settings.config.teams, shared))
    return dataclasses.replace(settings, applications=applications, config=config)
