"""The changes of a mesh, ranked, and each application's figures by day."""

from collections.abc import Iterator, Mapping, Sequence

from meshhub.changes.batches_and_canaries import with_batches, with_canaries
from meshhub.changes.mix import mark_mixes
from meshhub.changes.periods import add_arrivals, add_causes, add_levels
from meshhub.changes.rhythm import DAY_MS
from meshhub.changes.search import search
from meshhub.changes.series import LEAST_GROWTH, shares_differ
from meshhub.changes.shifts import Shift, echo_in
from meshhub.changes.silences import silences
from meshhub.changes.slots import Slots, Subject, read_slots
from meshhub.changes.sources import Callers, add_duration_sources, add_traffic_sources
from meshhub.common.times import format_epoch_ms
from meshhub.engine.engine import Engine
from meshhub.model.changes import Change, DayFigures
from meshhub.model.observed import Edge

_FAILURE_WEIGHT = 10  # in the ranking, a failed execution counts as ten that were slow or never came
_LEAST_DEPENDENCY_MS = 20  # a query that goes from 1 ms to 2 ms slows no agent


def find_changes_with_periods(engine: Engine, edges: Sequence[Edge]) -> list[tuple[Change, int, int]]:
    """Each change, with when its `before` begins and when its `after` ends, in milliseconds since 1970."""
    # The order matters, since most steps fill in fields of the shifts that later steps read. First, search the series.
    subjects, callers = read_slots(engine), Callers(edges)
    mesh = {subject.application: slots for subject, slots in subjects.items() if not subject.dependency}
    found = with_canaries(engine, subjects, with_batches(engine, subjects, search(engine, subjects)))
    candidates = _with_parts_fitted(found)
    echoes = dict(_echoes(candidates, mesh, callers))
    # Measure the exact figures, and keep the shifts that they bear out.
    add_levels(engine, [*candidates, *echoes])
    moved = list(filter(_has_moved, [*candidates, *echoes]))
    # Set aside what a change in the workflows' shares explains.
    mark_mixes(engine, [each for each in moved if subjects[each.subject].has_several_workflows])
    mixes = [each for each in moved if each.is_mix]
    moved = [each for each in moved if not each.is_mix and not each.must_be_mix]
    # Remove repeats, and find the application in which each shift began.
    add_causes(engine, [each for each in moved if each.figure == "failureRate"])
    shifts = _distinct(moved, echoes)
    shifts = [each for each in shifts if not _is_saved_by_failing(each, shifts)] + list(silences(mesh))
    add_duration_sources(shifts, callers)
    add_traffic_sources(shifts, callers)
    for mix in mixes:
        mix.is_worse = False
        # A dependency whose figure moved only because other workflows call it now has not changed.
        if not mix.dependency and mix not in echoes and not any(_says_the_same(mix, each) for each in shifts):
            shifts.append(mix)
    # Note what was new at the time, and keep a source only if something changed there too.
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


def _with_parts_fitted(shifts: Sequence[Shift]) -> list[Shift]:
    """Fits the shifts found in a part (some hours, a batch, a version) among those of the whole application.

    One that the whole shows too is dropped. The periods of the others stop where the whole changed.
    """
    kept = [each for each in shifts if not each.is_of_a_part]
    for part in (each for each in shifts if each.is_of_a_part):
        others = [each for each in kept if each.is_about(part) and not each.must_be_mix]
        if any(_is_seen_in(part, each) for each in others):
            continue
        moments = [moment for each in others for moment in (each.at_ms, each.ended_ms) if moment is not None]
        part.from_ms = max([part.from_ms, *(each for each in moments if each < part.at_ms - DAY_MS)])
        part.until_ms = min([part.until_ms, *(each for each in moments if each > part.at_ms + DAY_MS)])
        kept.append(part)
    return kept


def _is_seen_in(part: Shift, other: Shift) -> bool:
    """Whether both tell of one event. They may be a day apart, since a nightly job meets an event that much later."""
    ends_alike = (part.ended_ms is None) == (other.ended_ms is None)
    is_near = other.near_ms[0] - DAY_MS <= part.at_ms <= other.near_ms[1] + DAY_MS
    return part.is_worse == other.is_worse and ends_alike and is_near


def _echoes(shifts: Sequence[Shift], mesh: Mapping[str, Slots], callers: Callers) -> Iterator[tuple[Shift, Shift]]:
    """Rises in callers' failures too small to be found alone, each with the receiver's shift that it may follow."""
    for shift in shifts:
        if shift.figure == "failureRate" and shift.is_worse and not shift.must_be_mix:
            for caller in sorted(callers.of(shift.application) & mesh.keys()):
                if echo := echo_in(caller, mesh[caller], shift):
                    yield echo, shift


def _has_moved(shift: Shift) -> bool:
    """Whether the exact figure went the way that its signal did, and far enough to matter."""
    before, after = shift.before.value, shift.after.value
    if not (shift.before.size and shift.after.size) or before == after:
        return False
    if (after > before) != shift.is_worse and not shift.must_be_mix:
        return False
    if shift.is_of_failures:
        return shift.is_of_a_part or shares_differ(before, after)
    if shift.dependency and abs(after - before) < _LEAST_DEPENDENCY_MS:
        return False
    return max(before, after) >= LEAST_GROWTH * min(before, after)


def _distinct(moved: Sequence[Shift], echoes: Mapping[Shift, Shift]) -> list[Shift]:
    """Keeps one shift for each change.

    Where a caller's shift has an echo, the echo is kept, since it begins when its source does, which is better known.
    """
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
    """Whether something got quicker or cheaper just as it began to fail, which is no change for the better."""
    subjects = shift.subject, Subject(shift.application)
    failing = (each for each in shifts if each.is_of_failures and each.is_worse and each.subject in subjects)
    return not shift.is_worse and not shift.is_of_failures and any(each.is_near(shift) for each in failing)


def _says_the_same(shift: Shift, other: Shift) -> bool:
    """Whether `shift` only repeats `other`, or its end, as a second signal of the same figure or an echo can."""
    if not shift.is_about(other):
        return False
    if shift.is_of_a_part or other.is_of_a_part:
        return _is_seen_in(shift, other)
    is_its_end = other.ended_ms is not None and shift.near_ms[0] <= other.ended_ms <= shift.near_ms[1]
    return shift.overlaps(other) or (is_its_end and shift.is_worse != other.is_worse)


def _source_of(shift: Shift, shifts: Sequence[Shift]) -> Shift | None:
    """The shift in the source application that this one follows, if there is any.

    One of the same figure is preferred. Another may do, since calls that get slow also time out and fail.
    """
    own = [each for each in shifts if each.subject == (shift.source, "") and each.is_worse == shift.is_worse]
    together = [each for each in own if each.overlaps(shift) and each.source != shift.application]
    return min(together, key=lambda each: (each.figure != shift.figure, abs(each.at_ms - shift.at_ms)), default=None)


def _has_source_released(shift: Shift) -> bool:
    """Whether something new, such as a version, arrived in the source application as the shift began.

    An application that starts to refuse calls keeps no record of them, so it has no shift of its own to show that.
    """
    return any(each.application == shift.source and each.kind != "tenant" for each in shift.coincides)


def _ranked(shifts: Sequence[Shift], mesh: Mapping[str, Slots]) -> list[Shift]:
    """Worse comes first, then what touched the most executions, with a change and its effects counted together.

    Effects follow their source. A dependency's change that began with one of its application's comes after those.
    """
    executions = sum(sum(slots.executions) for slots in mesh.values())
    usd_each = sum(sum(slots.micro_usd) for slots in mesh.values()) / 1e6 / (executions or 1)
    touched = {each: _touched(each, usd_each) for each in shifts}
    leaders = {each: _source_of(each, shifts) or each for each in shifts}
    together = dict.fromkeys(shifts, 0.0)
    for shift, leader in leaders.items():
        together[leader] += touched[shift]
    for shift in (each for each in shifts if each.dependency):
        own = (each for each in shifts if each.subject == Subject(shift.application) and each.is_near(shift))
        leaders[shift] = next((leaders[each] for each in own if each.is_worse == shift.is_worse), shift)

    def rank(shift: Shift) -> tuple[object, ...]:
        leader = leaders[shift]
        group = -together[leader], leader.subject, leader.figure, leader.at_ms
        within = shift is not leader, bool(shift.dependency), -touched[shift], shift.subject, shift.at_ms
        return not shift.is_worse, group, within

    return sorted(shifts, key=rank)


def _touched(shift: Shift, usd_each: float) -> float:
    """How many executions a shift touched. Dollars count as the number of executions that they would pay for."""
    less, more = sorted((shift.before.value, shift.after.value))
    if shift.figure == "traffic":
        return more * (shift.until_ms - shift.at_ms) / DAY_MS
    per_execution = {
        "failureRate": 1 / _FAILURE_WEIGHT,
        "p95DurationMs": more,
        "spendPerExecutionUsd": usd_each,
        "dependencyFailureRate": 2 / _FAILURE_WEIGHT,  # the agent may have done without it
        "dependencyP95Ms": 2 * more,
    }
    return (more - less) * shift.after.size / (per_execution[shift.figure] or 1)


def _change(shift: Shift) -> Change:
    return Change(
        application=shift.application,
        figure=shift.figure,
        dependency=shift.dependency or None,
        at=format_epoch_ms(shift.at_ms),
        ended_at=None if shift.ended_ms is None else format_epoch_ms(shift.ended_ms),
        before=shift.before,
        after=shift.after,
        is_worse=shift.is_worse,
        coincides=shift.coincides,
        source=shift.source,
    )
