"""Where a change in duration arises, and which application is its likeliest source.

The application that adds most to the mean is often just the busiest. The source is rather the one whose time for each
execution moved most surely, even if few requests reach it.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from meshhub.changes.explaining.groups import Comparison, Engines, Row, units
from meshhub.changes.explaining.verdicts import Pairing
from meshhub.changes.explaining.where import Cell, Term, Terms
from meshhub.common.sql_files import sql_text
from meshhub.engine.engine import reading_instead

_SHARED_SLOWDOWN = 0.5  # Another call has slowed too if it grew by this share of the wait's own growth.
_FEWEST_CALLS = 3
_NOISE_Z = 2
_CLEARER_FALL = 2
_MEMBERS_AT_ONCE = 60_000  # Each batch reads the flat tables again, so smaller ones save memory and cost time.


def time_part_rows(engines: Engines, drawn: Mapping[int, Pairing]) -> dict[int, list[Row]]:
    """The rows of `sql/explaining/time_parts.sql` for these comparisons, by group number.

    Splitting every duration of a hub would add a third to its work. So unless a history has stored the result, only the
    requests that were drawn are split.
    """
    if all(each.is_provided("facts.time_parts") for each in (engines.before, engines.after)):
        comparisons = {number: each.comparison for number, each in drawn.items()}
        return engines.rows(comparisons, units() | {"time_parts": "select * from facts.time_parts"}, "time_parts")
    steps = units() | {
        "members": "select node_id from marts.own_spend semi join units using (request_id)",
        "compared": "select * from staging.executions semi join members using (node_id)",
        "time_parts": reading_instead(sql_text("facts/time_parts"), {"staging.executions": "compared"}),
    }
    batches = (engines.rows(each, steps, "time_parts") for each in _in_batches(drawn))
    return {number: rows for batch in batches for number, rows in batch.items()}


def _in_batches(drawn: Mapping[int, Pairing]) -> Iterator[dict[int, Comparison]]:
    """Yields the comparisons a few at a time, so that memory does not grow with their number."""
    batch: dict[int, Comparison] = {}
    members = 0
    for number, each in drawn.items():
        batch[number] = each.comparison
        members += each.before.whole.size + each.after.whole.size
        if members >= _MEMBERS_AT_ONCE:
            yield batch
            batch, members = {}, 0
    yield batch


@dataclass
class _TimeSums:
    """The time spent in one part of a duration, such as a model or a wait. `executions` counts those with that part."""

    ms: float = 0
    squares: float = 0
    executions: int = 0

    @property
    def mean(self) -> float:
        return self.ms / self.executions if self.executions else 0.0


@dataclass
class _PartChange:
    """One part of a duration, before and after. `change` is what it adds to the change in the mean."""

    before: _TimeSums
    after: _TimeSums
    change: float = 0
    variance: float = 0

    @property
    def growth(self) -> float:
        return self.after.mean - self.before.mean


def duration_terms(cells: Sequence[Cell], whole_change: float) -> tuple[Terms, dict[str, float], int]:
    """Returns the parts of the change, each application's score as a suspect, and 1 for a rise or -1 for a fall.

    A rarely used service can slow down while the whole happens to get quicker. So a fall is explained only if it is far
    clearer than any rise.
    """
    parts = _parts_of(cells)
    waits = {(term.application, term.name or ""): each for term, each in parts.items() if term.kind == "wait"}
    terms: Terms = defaultdict(float)
    variances: defaultdict[str, float] = defaultdict(float)
    for term, moved in parts.items():
        placed = _wait_term(term.application, term.name or "", waits) if term.kind == "wait" else term
        terms[placed] += moved.change
        variances[placed.application] += moved.variance
    rises, falls = {}, {}
    for application, variance in variances.items():
        change = sum(each for term, each in terms.items() if term.application == application)
        own = parts.get(Term(application, "own"))
        if own and (executions := own.after.executions or own.before.executions):
            # Its change for each of its executions, beyond noise, times the root of their number.
            noise, root = _NOISE_Z * math.sqrt(variance), math.sqrt(executions)
            rises[application], falls[application] = max(change - noise, 0) / root, max(-change - noise, 0) / root
    is_fall = whole_change < 0 and max(falls.values(), default=0) >= _CLEARER_FALL * max(rises.values(), default=0)
    return (terms, falls, -1) if is_fall else (terms, rises, 1)


def _parts_of(cells: Sequence[Cell]) -> dict[Term, _PartChange]:
    parts: defaultdict[Term, _PartChange] = defaultdict(lambda: _PartChange(_TimeSums(), _TimeSums()))
    for cell in cells:
        for row, weight in cell.signed():
            moved = parts[Term(row["application"], row["kind"], row["name"])]
            side = moved.after if weight > 0 else moved.before
            side.ms += row["ms"]
            side.squares += row["squares"]
            side.executions += row["executions"]
            moved.change += weight * row["ms"]
    weight = cells[0].after_weight if cells else 0
    for moved in parts.values():
        # Noise is estimated from the period before, since the spread after includes the incident itself.
        old, count = moved.before, moved.after.executions
        if old.executions:
            spread = max(old.squares / old.executions - old.mean**2, 0)
            moved.variance = weight**2 * spread * count * (1 + count / old.executions)
    return dict(parts)


def _wait_term(caller: str, receiver: str, waits: Mapping[tuple[str, str], _PartChange]) -> Term:
    """Decides whom to blame for a longer wait between two applications. The term is named after the other one.

    It is the caller if most of its other calls slowed too, and more of them than of the receiver's. Otherwise it is the
    receiver.
    """
    growth = waits[caller, receiver].growth

    def share_slowed(end: str) -> float:
        others = [
            each.growth / growth >= _SHARED_SLOWDOWN
            for ends, each in waits.items()
            if end in ends
            and ends != (caller, receiver)
            and min(each.before.executions, each.after.executions) >= _FEWEST_CALLS
        ]
        return sum(others) / len(others) if others else 0.0

    if growth and share_slowed(caller) >= 0.5 and share_slowed(caller) > share_slowed(receiver):
        return Term(caller, "wait", receiver)
    return Term(receiver, "wait", caller)
