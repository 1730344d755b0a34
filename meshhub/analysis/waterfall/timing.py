"""Where a request's time went: the waits around its calls, and the rows that its critical path runs through.

The path follows the rule of `sql/time/critical_paths.sql`, which splits every request's time into four sums. Here it
goes on through the spans that those sums do not tell apart, such as a query.
"""

import math
from collections.abc import Iterable, Sequence

from meshhub.model.waterfall import Interval, Row

# A wait or a plumbing span gets a row in view once it takes this share of its request, and this long.
NOTABLE_SHARE, NOTABLE_US = 0.1, 20_000
_BRIEF_SHARE = 0.01
_STUBS_NOT_WAITED_FOR = ("queued", "cycle")


def add_waits(top: Row) -> None:
    """Adds a row for any notable gap between a call and its only receiver. That is time in the network or a queue."""
    least = _notable_us(top)
    for call in [row for row, _ in top.walk() if row.kind in ("call", "tool") and len(row.below) == 1]:
        receiver = call.below[0]
        outer, inner = _interval(call), _interval(receiver)
        if receiver.is_remote and outer and inner and outer[0] <= inner[0] and inner[1] <= outer[1]:
            name = receiver.execution.application
            gaps = {f"before {name} began": (outer[0], inner[0]), f"after {name} ended": (inner[1], outer[1])}
            call.below += [
                Row("wait", words, call.execution, start, end, note="the network or a queue")
                for words, (start, end) in gaps.items()
                if end - start >= least
            ]


def fold_brief_requests(top: Row) -> None:
    """In a request that calls a model, folds away calls to hosts that take under 1% of its time, such as handshakes."""
    rows = [row for row, _ in top.walk()]
    if any(row.kind == "model" for row in rows):
        for row in rows:
            if (
                row.kind == "host"
                and not row.is_failed
                and (row.duration_ms or 0) < (top.duration_ms or 0) * _BRIEF_SHARE
            ):
                row.is_plumbing = True


def mark_critical_path(top: Row) -> None:
    """Marks the critical path. Plumbing is left off it, since it often runs beside the real work.

    A plumbing row is unfolded and joins the path if it accounts for notable time that no other row explains.
    """
    _walk_back(top)
    least, hosts, is_changed = _notable_us(top), {top: top}, False
    for row, above in top.walk():
        host = hosts[row] = hosts[above] if above and row.is_plumbing else row
        whole = _interval(row)
        if host is not row and host.kind != "model" and whole and whole[1] - whole[0] >= least:
            own = _without(whole, filter(None, map(_interval, row.below)))
            if _overlap_us(own, host.critical) >= least:
                row.is_plumbing, is_changed = False, True
    if is_changed:
        for row, _ in top.walk():
            row.critical = []
        _walk_back(top)


def put_in_order(top: Row) -> None:
    """Sorts the rows by their start. A plumbing row sorts as its first visible row does, so folding keeps the order."""
    starts: dict[Row, float] = {}
    shows_a_row = set()
    for row, _ in reversed(list(top.walk())):
        row.below.sort(key=starts.__getitem__)
        first = next((each for each in row.below if each in shows_a_row), None)
        starts[row] = starts[first] if row.is_plumbing and first else math.inf if row.start is None else row.start
        if first or not row.is_plumbing:
            shows_a_row.add(row)


def _walk_back(top: Row) -> None:
    """Finds the critical path backwards: the row that ended last, then the last to end before that began, and so on."""
    pending = [(top, *whole)] if (whole := _interval(top)) else []
    while pending:
        row, first, last = pending.pop()
        inside = []
        for each in _in_view_below(row):
            if (times := _interval(each)) and not (each.kind == "stub" and each.name in _STUBS_NOT_WAITED_FOR):
                # A receiver has another clock than its call, so one that seems to begin before it is taken as moved.
                start, end = max(times[0] + each.skew_us, first), min(times[1] + each.skew_us, last)
                if end > start:
                    inside.append((end, start, each))
        for end, start, each in sorted(inside, key=lambda each: (-each[0], each[1])):
            if end <= last:
                if end < last:
                    row.critical.append((end, last))
                pending.append((each, start - each.skew_us, end - each.skew_us))
                last = start
        if last > first:
            row.critical.append((first, last))
        row.critical.reverse()


def _in_view_below(row: Row) -> list[Row]:
    found, pending = [], row.below[::-1]
    while pending:
        each = pending.pop()
        if each.is_plumbing:
            pending += each.below[::-1]
        else:
            found.append(each)
    return found


def _notable_us(top: Row) -> float:
    return max((top.duration_ms or 0) * 1000 * NOTABLE_SHARE, NOTABLE_US)


def _interval(row: Row) -> Interval | None:
    return None if row.start is None or row.end is None else (row.start, row.end)


def _without(whole: Interval, holes: Iterable[Interval]) -> list[Interval]:
    left, (first, last) = [], whole
    for start, end in sorted(holes):
        if min(start, last) > first:
            left.append((first, min(start, last)))
        first = max(first, end)
    return [*left, (first, last)] if last > first else left


def _overlap_us(these: Sequence[Interval], those: Sequence[Interval]) -> int:
    """The time that two lists of intervals have in common. Each list must be sorted and free of overlaps."""
    total = one = other = 0
    while one < len(these) and other < len(those):
        total += max(min(these[one][1], those[other][1]) - max(these[one][0], those[other][0]), 0)
        one, other = (one + 1, other) if these[one][1] < those[other][1] else (one, other + 1)
    return total
