"""Ties a change to the application whose own change explains it, along the calls that were observed."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from meshhub.changes.shifts import Shift
from meshhub.model.observed import Edge

_LEAST_EXPLAINED = 0.25  # a source must have slowed by at least this share of what its caller did


class Callers:
    """Who calls whom, by the observed edges."""

    def __init__(self, edges: Iterable[Edge]) -> None:
        self.calls_to: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for edge in edges:
            if edge.from_ != edge.to:
                self.calls_to[edge.to][edge.from_] = edge.calls

    def of(self, application: str) -> set[str]:
        """The applications that call this one, directly or through others."""
        found, waiting = {application}, [application]
        while waiting:
            new = self.calls_to[waiting.pop()].keys() - found
            found |= new
            waiting += new
        return found - {application}


def add_duration_sources(shifts: Sequence[Shift], callers: Callers) -> None:
    """Gives a change in duration a source, where an application that it calls changed with it and by more.

    A caller's other work dilutes a slowdown, so the application whose duration grew by the largest factor is the
    source.
    """
    durations = sorted((each for each in shifts if each.figure == "p95DurationMs"), key=_growth, reverse=True)
    for index, source in enumerate(durations):
        reached = set() if source.source else callers.of(source.application)
        for effect in durations[index + 1 :]:
            is_enough = _difference(source) >= _LEAST_EXPLAINED * _difference(effect)
            if not effect.source and effect.application in reached and effect.begins_with(source) and is_enough:
                effect.source = source.application


def add_traffic_sources(shifts: Sequence[Shift], callers: Callers) -> None:
    """Gives a silence a source, where the caller that gave the application most of its work fell silent with it."""
    silent = [each for each in shifts if each.figure == "traffic"]
    above: dict[Shift, Shift] = {}
    for effect in silent:
        calls = callers.calls_to[effect.application]
        for source in silent:
            if 2 * calls.get(source.application, 0) > effect.before.size and effect.begins_with(source):
                top = source
                while top in above:
                    top = above[top]
                if top is not effect:
                    above[effect] = source
    for effect, top in above.items():
        while top in above:
            top = above[top]
        effect.source = top.application


def _growth(shift: Shift) -> float:
    less, more = sorted((shift.before.value, shift.after.value))
    return more / (less or 1)


def _difference(shift: Shift) -> float:
    return abs(shift.after.value - shift.before.value)
