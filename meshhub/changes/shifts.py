"""Turns the cuts in an application's series into shifts: what may become a change once its figures are known."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from meshhub.changes.cuts import SOME_EVIDENCE, STEP_EVIDENCE, CutRange, place_cut
from meshhub.changes.rhythm import HOUR_MS
from meshhub.changes.series import Series
from meshhub.changes.slots import Slots, Subject
from meshhub.model.changes import Coincidence, Figure, Level

_LOOK_AROUND = 300  # executions on each side, among which to look for what coincides


@dataclass(eq=False, kw_only=True)
class Shift:
    """A possible change: one level held from `from_ms` to `at_ms`, and another from then to `until_ms`."""

    application: str
    dependency: str = ""
    figure: Figure
    is_worse: bool  # At first this only says that the signal rose. It is reset if the shift turns out to be a mix.
    from_ms: int
    at_ms: int
    until_ms: int
    ended_ms: int | None
    near_ms: tuple[int, int]  # it began between these two moments, 99 times in 100
    around_ms: tuple[int, int]  # a wider period, in which to look for what coincides
    is_of_a_part: bool = False  # found in some hours, a batch or a version, and so smaller in the whole application
    must_be_mix: bool = False  # found in the shares of the workflows, and so no change unless those explain it
    before: Level = field(default_factory=lambda: Level(0, 0))
    after: Level = field(default_factory=lambda: Level(0, 0))
    source: str | None = None
    coincides: list[Coincidence] = field(default_factory=list)

    @property
    def subject(self) -> Subject:
        return Subject(self.application, self.dependency)

    @property
    def is_of_failures(self) -> bool:
        return self.figure == self.subject.failure_figure

    @property
    def is_mix(self) -> bool:
        return any(each.kind == "mix" for each in self.coincides)

    def is_about(self, other: "Shift") -> bool:
        """Whether both are of one figure of one subject."""
        return (self.subject, self.figure) == (other.subject, other.figure)

    def overlaps(self, other: "Shift") -> bool:
        return self.at_ms < other.until_ms and other.at_ms < self.until_ms

    def is_near(self, other: "Shift") -> bool:
        """Whether they may have begun together."""
        return self.near_ms[0] <= other.near_ms[1] and other.near_ms[0] <= self.near_ms[1]

    def begins_with(self, other: "Shift") -> bool:
        return (self.figure, self.is_worse) == (other.figure, other.is_worse) and self.is_near(other)


def shifts_at(
    subject: Subject, figure: Figure, slots: Slots, series: Series, found: Sequence[int], noise: float
) -> Iterator[Shift]:
    """A shift for each cut that was found. A cut at which the level returns is the end of an earlier shift instead."""
    cuts, places = list(found), {}
    for index in range(1, len(cuts) - 1):
        places[index] = place_cut(series, cuts[index - 1], cuts[index + 1], noise)
        cuts[index] = places[index].likeliest
    returns = {index: _return_after(series, cuts, index, noise) for index in places}
    for index, cut in places.items():
        if not any(returns[earlier] == index for earlier in range(1, index) if earlier not in returns.values()):
            shift, back = (
                shift_at(subject, figure, slots, series, cuts[index - 1], cut, cuts[index + 1]),
                returns[index],
            )
            shift.ended_ms = back and slots.start_of(cuts[back])
            yield shift


def shift_at(
    subject: Subject, figure: Figure, slots: Slots, series: Series, low: int, cut: CutRange, high: int
) -> Shift:
    near_ms, around_ms = _surroundings(slots, series, low, cut, high)
    return Shift(
        application=subject.application,
        dependency=subject.dependency,
        figure=figure,
        is_worse=series.mean(cut.likeliest, high) > series.mean(low, cut.likeliest),
        from_ms=slots.start_of(low),
        at_ms=slots.start_of(cut.likeliest),
        until_ms=slots.start_of(high),
        ended_ms=None,
        near_ms=near_ms,
        around_ms=around_ms,
    )


def echo_in(application: str, slots: Slots, shift: Shift) -> Shift | None:
    """The rise of another application's failures in the period of a shift.

    It has a lower threshold, since only one cut is tested and not all of them.
    """
    series = slots.failures()
    low, cut, high = map(series.position, (shift.from_ms, shift.at_ms, shift.until_ms))
    if series.mean(cut, high) <= series.mean(low, cut) or series.evidence(low, low, cut, high) < SOME_EVIDENCE:
        return None
    return replace(shift, application=application, at_ms=slots.start_of(cut), is_of_a_part=False, coincides=[])


def _return_after(series: Series, cuts: list[int], index: int, noise: float) -> int | None:
    """The index of the first later cut that brings back the level from before this one.

    There is none if the level first goes past the old one in the other direction.
    """
    low, cut = cuts[index - 1 : index + 1]
    before = series.mean(low, cut)
    departure = series.mean(cut, cuts[index + 1]) - before
    for later in range(index + 1, len(cuts) - 1):
        start, stop = cuts[later : later + 2]
        level = series.mean(start, stop)
        variance = noise * max(series.variance(low, cut), series.variance(start, stop))
        variance *= 1 / (series.size(low, cut) or 1) + 1 / (series.size(start, stop) or 1)
        is_sure = (level - before) ** 2 > 2 * STEP_EVIDENCE * variance
        if not series.differs(level, before) or (not is_sure and abs(level - before) < abs(departure) / 2):
            return later
        if (level - before) * departure < 0:
            break
    return None


def _surroundings(
    slots: Slots, series: Series, low: int, cut: CutRange, high: int
) -> tuple[tuple[int, int], tuple[int, int]]:
    """The `near_ms` and `around_ms` of a shift at this cut."""
    first = max(low, bisect_right(series.sizes, series.sizes[cut.earliest] - _LOOK_AROUND) - 2)
    last = min(high, bisect_left(series.sizes, series.sizes[cut.latest] + _LOOK_AROUND) + 1)
    slack = min(HOUR_MS, (slots.start_of(cut.earliest) - slots.start_of(first)) // 2)
    # The slot before a cut may already hold the first few executions of the new level.
    near = slots.start_of(max(cut.earliest - 1, first + 1)) - slack, slots.last_ms[cut.latest] + slack
    return near, (slots.start_of(first), slots.start_of(last))
