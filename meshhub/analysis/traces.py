"""An application that is known from traces has no snapshot, so its version and workflows are taken from what ran."""

from collections.abc import Collection
from operator import itemgetter
from typing import NamedTuple

from meshhub.engine.engine import Engine


class Traced(NamedTuple):
    """The version of the latest execution, and the workflows that ran."""

    version: str | None
    workflows: set[str]


def traced_applications(engine: Engine, described: Collection[str]) -> dict[str, Traced]:
    """The applications that are known from traces and are not among `described`, which have snapshots."""
    traced: dict[str, Traced] = {}
    for ran in sorted(engine.dicts("drift/versions_run"), key=itemgetter("last_seen_at", "workflow")):
        if ran["needs_no_snapshot"] and (name := ran["application"]) not in described:
            traced[name] = Traced(ran["application_version"], traced[name].workflows if name in traced else set())
            traced[name].workflows.add(ran["workflow"])
    return traced
