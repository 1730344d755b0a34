"""Changes under their source: what moved in one application, and what moved with it in those that depend on it."""

from collections import Counter
from typing import NamedTuple

from meshhub.dataset import Dataset
from meshhub.model.changes import Change
from meshhub.report.links import anchor


class Incident(NamedTuple):
    """`own` is `None` if only its callers' figures moved, as when it refuses their calls and so records nothing."""

    anchor: str
    application: str
    own: Change | None
    effects: list[Change]

    @property
    def changes(self) -> list[Change]:
        return [self.own, *self.effects] if self.own else self.effects

    @property
    def applications(self) -> list[str]:
        return [self.application, *(each.application for each in self.effects)]

    @property
    def first(self) -> Change:
        return self.changes[0]

    @property
    def state(self) -> str:
        return "better" if not self.first.is_worse else "passed" if self.first.ended_at else "ongoing"


def incidents_of(dataset: Dataset) -> list[Incident]:
    """Groups the changes under their sources. An incident is kept whole if it reaches any reported application."""
    incidents: list[Incident] = []
    taken: Counter[str] = Counter()
    for change in dataset.whole.changes:
        if incident := next((each for each in reversed(incidents) if _is_effect(change, each)), None):
            incident.effects.append(change)
            continue
        application = change.source or change.application
        name = anchor("change", application, change.figure, change.at[:10])
        taken[name] += 1
        own, effects = (None, [change]) if change.source else (change, [])
        incidents.append(Incident(name if taken[name] == 1 else f"{name}.{taken[name]}", application, own, effects))
    return [each for each in incidents if dataset.reports_on(*each.applications)]


def _is_effect(change: Change, incident: Incident) -> bool:
    first = incident.first
    return change.source == incident.application and change.is_worse == first.is_worse and change.overlaps(first)
