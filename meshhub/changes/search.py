"""Searches every signal of a mesh, and keeps the cuts that stand although executions are not independent."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import msgspec

from meshhub.changes.conversations import Conversations
from meshhub.changes.cuts import STEP_EVIDENCE, confirm_cuts, find_cuts, likely_step
from meshhub.changes.dependence import Dependence
from meshhub.changes.rhythm import DAY_MS, cuts_beyond_rhythm
from meshhub.changes.series import Series
from meshhub.changes.shifts import Shift, shifts_at
from meshhub.changes.slots import Signal, Slots, Subject
from meshhub.engine.engine import Engine

# Dependencies outnumber applications several times, and so would their false alarms at the same threshold.
_DEPENDENCY_CAUTION = 1.2
_SCORE_OF_TAIL = {"slow": "duration_score", "dear": "spend_score"}
_MOST_SLIPPED_SLOTS = 2
_MOST_TAIL_CAUTION = 3
_MOST_PAIRED, _MOST_PAIRED_IN_ALL = 50_000, 600_000  # executions, of which each takes 400 bytes to pair
_PAIRED_FIRST = {"failure": 0, "duration_score": 1, "spend_score": 1, "slow": 2, "dear": 2, "commonest": 3}
_LASTING_MIX_MS = 3 * DAY_MS  # so that a weekend's mix of workflows is no change


class Suspect(NamedTuple):
    """A series that may have cuts.

    With `is_rhythm` it holds only the signal's hours that stand out each day or week, and without it all the others.
    """

    signal: Signal
    series: Series
    cuts: list[int]
    is_rhythm: bool


def search(engine: Engine, mesh: Mapping[Subject, Slots]) -> list[Shift]:
    suspects = [each for subject, slots in mesh.items() for each in suspects_in(subject, slots)]
    pairs = read_pairs(engine, [each.signal for each in suspects])
    return [
        shift
        for each, rows in zip(suspects, pairs, strict=True)
        for shift in confirmed_shifts(each, mesh[each.signal.subject], rows)
    ]


def suspects_in(subject: Subject, slots: Slots) -> Iterator[Suspect]:
    """The subject's series that may have cuts.

    Hours that always stand out are no change. They are searched by themselves, since a nightly job can start to fail.
    """
    for signal in slots.signals(subject):
        usual, cuts = cuts_beyond_rhythm(signal.series)
        if len(cuts) > 2 or likely_step(usual, 0, usual.end):
            yield Suspect(signal, usual, cuts, is_rhythm=False)
        if usual is not signal.series and signal.name != "commonest":
            rhythm, cuts = cuts_beyond_rhythm(
                signal.series.without([usual.size(n, n + 1) > 0 for n in range(usual.end)])
            )
            if len(cuts) > 2:
                yield Suspect(signal, rhythm, cuts, is_rhythm=True)


def read_pairs(engine: Engine, signals: Sequence[Signal]) -> list[list[Sequence[int]]]:
    """For each signal, its rows of `sql/changes/pairs.sql`.

    The largest series get none. Their slots hold enough conversations to show by themselves how alike executions are.
    If there are too many for the memory, those go without that gain least by it, and then the larger ones.
    """
    sizes = [each.series.size(0, each.series.end) for each in signals]
    wanted = [number for number, size in enumerate(sizes) if size <= _MOST_PAIRED]
    wanted.sort(key=lambda number: (_PAIRED_FIRST[signals[number].name], sizes[number]))
    asked = [
        {"number": number, "signal": signals[number].name, **signals[number].subject._asdict()}
        for number, so_far in zip(wanted, accumulate(sizes[each] for each in wanted), strict=True)
        if so_far <= _MOST_PAIRED_IN_ALL
    ]
    rows: defaultdict[int, list[Sequence[int]]] = defaultdict(list)
    if asked:
        for number, *sums in engine.tuples("changes/pairs", asked=msgspec.json.encode(asked).decode()):
            rows[number].append(sums)
    return [rows[number] for number in range(len(signals))]


def confirmed_shifts(suspect: Suspect, slots: Slots, pair_rows: Sequence[Sequence[int]]) -> Iterator[Shift]:
    signal, series = suspect.signal, suspect.series
    conversations = Conversations(series, pair_rows, is_of_failures=signal.name == "failure") if pair_rows else None
    caution = _DEPENDENCY_CAUTION if signal.subject.dependency else 1
    if signal.name in _SCORE_OF_TAIL and not conversations:
        caution *= _likeness_in_slots(signal.subject, slots, _SCORE_OF_TAIL[signal.name])
    cuts, noise = confirm_cuts(series, suspect.cuts, conversations, caution)
    placing = series
    if conversations and len(cuts) > 2 and (weighted := conversations.weighted_if_alike(cuts)):
        placing, noise = weighted, Dependence(weighted, cuts).measured
    for figure in signal.figures:
        for shift in shifts_at(signal.subject, figure, slots, placing, cuts, noise):
            shift.is_of_a_part, shift.must_be_mix = suspect.is_rhythm, signal.name == "commonest"
            if not _is_slipped_rhythm(shift, suspect) and (not shift.must_be_mix or _is_lasting_mix(shift, series)):
                yield shift


def _is_slipped_rhythm(shift: Shift, suspect: Suspect) -> bool:
    """Whether the shift may only be a nightly job that began early or ended late, on one night."""
    if suspect.is_rhythm:
        return shift.until_ms - shift.at_ms < DAY_MS
    whole, usual = suspect.signal.series, suspect.series
    cut, high = whole.position(shift.at_ms), whole.position(shift.until_ms)
    around = max(cut - 1, 0), min(high + 1, whole.end)
    is_brief = sum(usual.size(each, each + 1) > 0 for each in range(cut, high)) <= _MOST_SLIPPED_SLOTS
    return usual.size(*around) < whole.size(*around) and is_brief


def _likeness_in_slots(subject: Subject, slots: Slots, name: str) -> float:
    """The factor of a score over a few slots, as a caution for its tail.

    One slow burst can fill the tail, which has too few executions to measure that by itself.
    """
    scores = (each.series for each in slots.signals(subject) if each.name == name)
    return min(_MOST_TAIL_CAUTION, max((Dependence(each, find_cuts(each)).factor(4) for each in scores), default=1))


def _is_lasting_mix(shift: Shift, series: Series) -> bool:
    """Whether the workflows' shares moved for days, and surely even if each slot counts as one execution.

    A whole burst goes to one workflow, so a few bursts can move the shares by chance.
    """
    low, cut, high = map(series.position, (shift.from_ms, shift.at_ms, shift.until_ms))
    lasting_ms = min(_LASTING_MIX_MS, (series.starts_ms[-1] - series.starts_ms[0]) // 4)
    is_sure = series.evidence(low, low, cut, high) >= STEP_EVIDENCE * series.crowding([(low, high)])
    return is_sure and min(shift.at_ms - shift.from_ms, shift.until_ms - shift.at_ms) >= lasting_ms
