"""Ties a change to the application whose own change explains it, along the calls that were observed."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from meshhub.changes.shifts import Shift
from meshhub.model.observed import Edge

_LEAST_EXPLAINED = 0.25  # of a caller's added time, which one call to its source must have added


class Callers:
    def __init__(self, edges: Iterable[Edge]) -> None:
        self.calls_to: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for edge in edges:
            if edge.from_ != edge.to:
                self.calls_to[edge.to][edge.from_] = edge.calls

    def of(self, application: str) -> set[str]:
        """Those that call it, directly or through others."""
        found, waiting = {application}, [application]
        while waiting:
            new = self.calls_to[waiting.pop()].keys() - found
            found |= new
            waiting += new
        return found - {application}


def add_duration_sources(shifts: Sequence[Shift], callers: Callers) -> None:
    """A caller's share of a slowdown is diluted by its other work, so the one that moved most is taken first."""
    durations = sorted((each for each in shifts if each.figure == "p95DurationMs"), key=_growth, reverse=True)
    for index, source in enumerate(durations):
        reached = set() if source.source else callers.of(source.application)
        for effect in durations[index + 1 :]:
            is_enough = _difference(source) >= _LEAST_EXPLAINED * _difference(effect)
            if not effect.source and effect.application in reached and effect.begins_with(source) and is_enough:
                effect.source = source.application


def add_traffic_sources(shifts: Sequence[Shift], callers: Callers) -> None:
    """An application falls silent with the caller that gave it most of its work."""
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
