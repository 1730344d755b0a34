"""Finds failures in a small part of an application, which its whole series would hide: a nightly batch, or a canary."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence

from meshhub.changes.cuts import SOME_EVIDENCE, CutRange, confirm_cuts, find_cuts
from meshhub.changes.dependence import RETRIES, Dependence
from meshhub.changes.series import Series, share_evidence, shares_differ
from meshhub.changes.shifts import Shift, shift_at, shifts_at
from meshhub.changes.slots import Slots, Subject
from meshhub.engine.engine import Engine

_CANARY_EVIDENCE = 10  # lower than for a step, since only one cut is tested for each version and not all of them
_LEAST_MISSED_TURNS = 10  # executions that a version would have had since its last, for it to have been withdrawn


def with_batches(engine: Engine, mesh: Mapping[Subject, Slots], shifts: list[Shift]) -> list[Shift]:
    """Adds the shifts of each batch, searched by itself so that the days between its nights look like no recovery.

    They replace those shifts of the whole application that its other workflows do not show.
    """
    for application, *lists in engine.tuples("changes/batches"):
        subject = Subject(application)
        slots, whole = mesh[subject], mesh[subject].failures()
        ended, failed = [0] * whole.end, [0] * whole.end
        for first_ms, *sums in zip(*lists, strict=True):
            slot = whole.position(first_ms + 1) - 1
            ended[slot], failed[slot] = sums
        batch = Series(slots.first_ms, ended, failed)
        rest = Series(slots.first_ms, _less(slots.ended, ended), _less(slots.failed, failed))
        cuts, noise = confirm_cuts(batch, find_cuts(batch))
        own = list(shifts_at(subject, "failureRate", slots, batch, cuts, noise))
        for each in own:
            each.is_of_a_part = True
        shifts = [each for each in shifts if not _is_only_of_batch(each, own, rest)] + own
    return shifts


def with_canaries(engine: Engine, mesh: Mapping[Subject, Slots], shifts: list[Shift]) -> list[Shift]:
    """Adds a shift at the first execution of each version that fails more than the versions which run beside it."""
    for canary in _canaries(engine, mesh):
        shifts = [each for each in shifts if not _is_the_same_rise(each, canary)] + [canary]
    return shifts


def _less(wholes: Iterable[int], parts: Iterable[int]) -> list[int]:
    return [whole - part for whole, part in zip(wholes, parts, strict=True)]


def _is_only_of_batch(shift: Shift, own: Sequence[Shift], rest: Series) -> bool:
    low, cut, high = map(rest.position, (shift.from_ms, shift.at_ms, shift.until_ms))
    is_in_the_rest = rest.evidence(low, low, cut, high) >= SOME_EVIDENCE
    return not is_in_the_rest and any(shift.is_about(each) and shift.overlaps(each) for each in own)


def _is_the_same_rise(shift: Shift, canary: Shift) -> bool:
    ends_alike = (shift.ended_ms is None) == (canary.ended_ms is None)
    return shift.begins_with(canary) and shift.subject == canary.subject and ends_alike


def _canaries(engine: Engine, mesh: Mapping[Subject, Slots]) -> Iterator[Shift]:
    for application, first_ms, last_ms, ended, failed, clumping in engine.tuples("changes/versions"):
        subject = Subject(application)
        slots, series = mesh[subject], mesh[subject].failures()
        cut, high = bisect_left(slots.last_ms, first_ms), series.position(last_ms + 1)
        others, others_failed = series.size(cut, high) - ended, series.totals[high] - series.totals[cut] - failed
        if not cut or others < ended or failed <= RETRIES:
            continue
        share, others_share = (failed - RETRIES) / (ended - RETRIES), others_failed / others
        evidence = share_evidence(failed - RETRIES, ended - RETRIES, others_failed, others)
        if share < others_share or not shares_differ(share, others_share) or evidence < _CANARY_EVIDENCE:
            continue
        noise = Dependence(series, sorted({0, cut, high, series.end})).factor(1)
        # Failures that are independent also meet in a conversation now and then, and that much is no likeness.
        if evidence / max(noise, clumping / (1 + failed / ended)) >= _CANARY_EVIDENCE:
            has_ended = series.size(high, series.end) * ended / (ended + others) >= _LEAST_MISSED_TURNS
            canary = shift_at(subject, "failureRate", slots, series, 0, CutRange(cut, cut, cut), high)
            canary.at_ms, canary.is_worse, canary.is_of_a_part = first_ms, True, True
            canary.until_ms = last_ms + 1 if has_ended else slots.start_of(series.end)
            canary.ended_ms = canary.until_ms if has_ended else None
            yield canary
