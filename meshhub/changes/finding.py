"""The changes of a mesh, ranked, and each application's figures by day."""

from collections.abc import Iterator, Mapping, Sequence

from meshhub.changes.evidence import add_arrivals, add_causes, add_levels
from meshhub.changes.rhythm import DAY_MS
from meshhub.changes.series import LEAST_GROWTH, shares_differ
from meshhub.changes.shifts import Shift, echo_in, shifts_of
from meshhub.changes.silences import silences
from meshhub.changes.slots import Slots, read_slots
from meshhub.changes.sources import Callers, add_duration_sources, add_traffic_sources
from meshhub.common.times import format_epoch_ms
from meshhub.engine.engine import Engine
from meshhub.model.changes import Change, DayFigures
from meshhub.model.observed import Edge

_FAILURE_WEIGHT = 10  # a failed execution against one that was slow, or never came


def find_changes_with_periods(engine: Engine, edges: Sequence[Edge]) -> list[tuple[Change, int, int]]:
    """Each change, with when its `before` begins and when its `after` ends, in milliseconds since 1970."""
    mesh, callers = read_slots(engine), Callers(edges)
    candidates = [shift for application, slots in mesh.items() for shift in shifts_of(application, slots)]
    echoes = dict(_echoes(candidates, mesh, callers))
    add_levels(engine, [*candidates, *echoes])
    moved = list(filter(_has_moved, [*candidates, *echoes]))
    add_causes(engine, [each for each in moved if each.figure == "failureRate"])
    shifts = _distinct(moved, echoes)
    shifts = [each for each in shifts if not _is_saved_by_failing(each, shifts)] + list(silences(mesh))
    add_duration_sources(shifts, callers)
    add_traffic_sources(shifts, callers)
    add_arrivals(engine, shifts)
    for shift in shifts:
        if not _source_of(shift, shifts) and not _has_source_released(shift):
            shift.source = None
    return [(_change(each), each.from_ms, each.until_ms) for each in _ranked(shifts, mesh)]


def daily_figures(engine: Engine) -> dict[str, list[DayFigures]]:
    days: dict[str, list[DayFigures]] = {}
    for row in engine.dicts("changes/days"):
        days.setdefault(row.pop("application"), []).append(DayFigures(**row))
    return days


def _echoes(shifts: Sequence[Shift], mesh: Mapping[str, Slots], callers: Callers) -> Iterator[tuple[Shift, Shift]]:
    """Rises in callers' failures that are too small to be found alone, each with the shift that it may follow."""
    for shift in shifts:
        if shift.figure == "failureRate" and shift.is_worse:
            for caller in sorted(callers.of(shift.application) & mesh.keys()):
                if echo := echo_in(caller, mesh[caller], shift):
                    yield echo, shift


def _has_moved(shift: Shift) -> bool:
    """Whether the figure itself went the way that its signal did, and far enough."""
    before, after = shift.before.value, shift.after.value
    if not (shift.before.size and shift.after.size) or before == after or (after > before) != shift.is_worse:
        return False
    if shift.figure == "failureRate":
        return shares_differ(before, after)
    return max(before, after) >= LEAST_GROWTH * min(before, after)


def _distinct(moved: Sequence[Shift], echoes: Mapping[Shift, Shift]) -> list[Shift]:
    """Each change once. A caller's failures begin when their source's do, which is the better known time."""
    following = [
        echo
        for echo, first in echoes.items()
        if echo in moved and first in moved and echo.source == (first.source or first.application)
    ]
    direct = [each for each in following if not echoes[each].source]
    own = [
        next((echo for echo in direct if echo.source == each.source and _says_the_same(each, echo)), each)
        for each in moved
        if each not in echoes
    ]
    shifts: list[Shift] = []
    for shift in (*own, *direct, *following):
        if not any(_says_the_same(shift, other) for other in shifts):
            shifts.append(shift)
    return shifts


def _is_saved_by_failing(shift: Shift, shifts: Sequence[Shift]) -> bool:
    """Executions that fail early are quick and cheap, which is no change for the better."""
    failing = (each for each in shifts if each.figure == "failureRate" and each.is_worse)
    return (
        not shift.is_worse
        and shift.figure != "failureRate"
        and any(each.application == shift.application and each.is_near(shift) for each in failing)
    )


def _says_the_same(shift: Shift, other: Shift) -> bool:
    """A second signal of one figure, or an echo, may find again what is already found, or its end."""
    if (shift.application, shift.figure) != (other.application, other.figure):
        return False
    is_its_end = other.ended_ms is not None and shift.near_ms[0] <= other.ended_ms <= shift.near_ms[1]
    return shift.overlaps(other) or (is_its_end and shift.is_worse != other.is_worse)


def _source_of(shift: Shift, shifts: Sequence[Shift]) -> Shift | None:
    """The change of its source that it goes with: of the same figure if there is one, since slow calls also fail."""
    own = [each for each in shifts if each.application == shift.source and each.is_worse == shift.is_worse]
    together = [each for each in own if each.overlaps(shift) and each.source != shift.application]
    return min(together, key=lambda each: (each.figure != shift.figure, abs(each.at_ms - shift.at_ms)), default=None)


def _has_source_released(shift: Shift) -> bool:
    """An application that starts to refuse calls keeps no record of them, so its own figures do not move."""
    return any(each.application == shift.source and each.kind != "tenant" for each in shift.coincides)


def _ranked(shifts: Sequence[Shift], mesh: Mapping[str, Slots]) -> list[Shift]:
    """Worse first, then by what a change and its effects touched. Effects follow their source."""
    executions = sum(sum(slots.executions) for slots in mesh.values())
    usd_each = sum(sum(slots.micro_usd) for slots in mesh.values()) / 1e6 / (executions or 1)
    touched = {each: _touched(each, usd_each) for each in shifts}
    leaders = {each: _source_of(each, shifts) or each for each in shifts}
    together = dict.fromkeys(shifts, 0.0)
    for shift, leader in leaders.items():
        together[leader] += touched[shift]

    def rank(shift: Shift) -> tuple[object, ...]:
        leader = leaders[shift]
        group = -together[leader], leader.application, leader.figure, leader.at_ms
        return not shift.is_worse, group, shift is not leader, -touched[shift], shift.application, shift.at_ms

    return sorted(shifts, key=rank)


def _touched(shift: Shift, usd_each: float) -> float:
    """In executions. Dollars count as the executions of the mesh that they would pay for."""
    less, more = sorted((shift.before.value, shift.after.value))
    if shift.figure == "traffic":
        return more * (shift.until_ms - shift.at_ms) / DAY_MS
    per_execution = {"failureRate": 1 / _FAILURE_WEIGHT, "p95DurationMs": more, "spendPerExecutionUsd": usd_each}
    return (more - less) * shift.after.size / (per_execution[shift.figure] or 1)


def _change(shift: Shift) -> Change:
    return Change(
        application=shift.application,
        figure=shift.figure,
        at=format_epoch_ms(shift.at_ms),
        ended_at=None if shift.ended_ms is None else format_epoch_ms(shift.ended_ms),
        before=shift.before,
        after=shift.after,
        is_worse=shift.is_worse,
        coincides=shift.coincides,
        source=shift.source,
    )
