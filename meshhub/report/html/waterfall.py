"""Lays a request's waterfall out as lines on one time axis, depth first."""

import heapq
import re
from collections.abc import Sequence
from typing import NamedTuple

from meshhub.common import limits
from meshhub.common.text import format_duration, format_percent
from meshhub.model.waterfall import FAILED_STATUSES, ExecutionKey, Row, Waterfall
from meshhub.report.html.axis import Axis
from meshhub.report.links import anchor
from meshhub.report.text.wording import amount, totals_words

INDENTED_LEVELS = 12  # the stylesheet has a class for each

_LONGEST_NAMED = 3
_LEAST_NAMED_SHARE = 0.1
_LEAST_BAR_PERCENT = 0.15  # of a stretch of the critical path within a bar; a shorter one would be under a pixel
_QUERY = re.compile(r"(/[^?\s]*)\?.*", re.S)
_ID_IN_A_PATH = re.compile(r"/(?:[^/\s]*(?:\d{4}|@|%40|[0-9a-f]{12})[^/\s]*|\d+\b)", re.I)


class Line(NamedTuple):
    """A row as it is drawn. `level` counts every row above it, and `folded_level` only those that are not plumbing."""

    row: Row
    level: int
    folded_level: int


class Bar(NamedTuple):
    classes: str
    left: float
    width: float


class Drawing:
    """A waterfall that is ready to draw. `size` counts all its rows, and `lines` holds those that are shown."""

    def __init__(self, waterfall: Waterfall, *, is_served: bool) -> None:
        self.tree, self.top, self.is_detailed = waterfall
        root = self.tree.root
        self.anchor = anchor("tree", root.application, root.tenant_id, root.execution_id)
        self.lines = _lines_of(self.top)
        self.rows = [each.row for each in self.lines]
        self.size = len(self.rows)
        # A served waterfall can be zoomed into, which takes finer figures.
        self.axis = Axis((moment for row in self.rows for moment in (row.start, row.end)), 4 if is_served else 1)
        self.has_spend = any(row.kind == "model" or row.usd or row.is_unpriced for row in self.rows)

    def cut(self) -> "Drawing":
        """Trims a large waterfall.

        It keeps the paths to the cause and to failures, then the critical path, then the top.
        """
        if self.size > limits.TREE_NODES:
            above, kept = dict(self.top.walk()), {self.top}
            for line in sorted(self.lines, key=_urgency):
                way: list[Row] = []
                row = line.row
                while row not in kept and len(kept) + len(way) <= limits.TREE_NODES:
                    way.append(row)
                    row = above[row] or self.top
                if len(kept) + len(way) <= limits.TREE_NODES:
                    kept.update(way)
            self.lines = [each for each in self.lines if each.row in kept]
        return self

    def place_of(self, execution: ExecutionKey) -> int:
        """The number of an execution's row among all, from 0."""
        return next((n for n, row in enumerate(self.rows) if row.kind == "execution" and row.execution == execution), 0)

    def bars(self, row: Row) -> list[Bar]:
        """The row's whole time, and on it the stretches in which the request was waiting for this row itself."""
        if row.start is None:
            return []
        whole = self.axis.place(row.start, row.end)
        if row.critical == [(row.start, row.end)]:
            return [Bar("on", *whole)]
        stretches = (Bar("on", *self.axis.place(*each)) for each in row.critical)
        first = Bar("open" if row.end is None else "", *whole)
        return [first, *(each for each in stretches if each.width >= _LEAST_BAR_PERCENT)]

    @property
    def plumbing(self) -> int:
        return sum(each.row.is_plumbing for each in self.lines)

    @property
    def longest(self) -> list[tuple[int, Row]]:
        """The rows with the largest own share of the critical path, each with its number."""
        least = max((self.top.duration_ms or 0) * 1000 * _LEAST_NAMED_SHARE, 1000)
        notable = (each for each in enumerate(self.rows) if each[1].critical and each[1].critical_us >= least)
        return heapq.nlargest(_LONGEST_NAMED, notable, key=lambda each: each[1].critical_us) if self.size > 1 else []

    @property
    def totals_words(self) -> str:
        return totals_words(self.tree.totals) if self.tree.totals and self.has_spend else ""

    @property
    def time_words(self) -> str:
        """How the critical path divides, if the request was timed."""
        if not (time := self.tree.time) or not time.application_ms:
            return ""
        parts = {
            "in models": time.model_ms,
            "in tools" if self.has_spend else "in calls": time.tool_ms,
            "waiting for a person": time.paused_ms,
            "other": time.other_ms,
        }
        spent = ", ".join(f"{format_duration(ms)} {words}" for words, ms in parts.items() if ms)
        share = format_percent(time.application_ms / sum(parts.values()))
        sentences = [f"{spent}."] * (time.other_ms < sum(parts.values()))
        return " ".join(sentences + [f"{time.application} took {share}."] * (len(self.tree.applications) > 1))

    @property
    def calls(self) -> list[tuple[str, Row]]:
        """Each execution or stub that was called, with the application that called it."""
        return [
            (above.execution.application, row)
            for above in self.rows
            for row in above.below
            if row.is_remote or row.kind == "stub"
        ]

    @property
    def failed_call(self) -> Row | None:
        return next((row for _, row in self.calls if is_failed_call(row)), None)

    @property
    def is_listed(self) -> bool:
        """Whether the request crosses applications, and so is among the trees of `show --json`."""
        return bool(self.tree.called_by) or len(self.tree.applications) > 1


def is_failed_call(receiver: Row) -> bool:
    return receiver.is_failed or receiver.call_status in FAILED_STATUSES


def classes_of(line: Line) -> str:
    row = line.row
    marks: Sequence[tuple[str, object]] = (
        ("plumbing", row.is_plumbing),
        ("failed", row.is_failed),
        ("cause", row.is_cause),
        ("critical", row.critical),
    )
    depths = f"d{min(line.folded_level, INDENTED_LEVELS)} u{min(line.level, INDENTED_LEVELS)}"
    return " ".join([row.kind, depths, *(name for name, holds in marks if holds)])


def figures_of(row: Row) -> tuple[str, str, str]:
    """A row's duration, its tokens in and out, and its cost, as texts. Each is empty if the row has none."""
    took = row.duration_ms
    duration = "" if took is None else "<1 ms" if took == 0 else format_duration(took)
    has_tokens = row.input_tokens is not None or row.output_tokens is not None
    tokens = f"{row.input_tokens or 0:,} → {row.output_tokens or 0:,}" if has_tokens else ""
    return duration, tokens, "" if row.usd is None else amount(row.usd, row.is_unpriced)


def skew_of(row: Row) -> str:
    if row.skew_us >= 1000:
        return f"starts {format_duration(row.skew_us / 1000)} before its call"
    took = row.duration_ms
    return f"ends {format_duration(-took)} before it starts" if took is not None and took < 0 else ""


def without_ids(name: str) -> str:
    """Removes the query and the ids from a URL in a span's name, which a published page must not give away."""
    return _ID_IN_A_PATH.sub("/{id}", _QUERY.sub(r"\1", name)) if "/" in name else name


def _lines_of(top: Row) -> list[Line]:
    lines: dict[Row, Line] = {}
    for row, above in top.walk():
        outer = lines[above] if above else None
        levels = (outer.level + 1, outer.folded_level + (not outer.row.is_plumbing)) if outer else (0, 0)
        lines[row] = Line(row, *levels)
    return list(lines.values())


def _urgency(line: Line) -> tuple[bool, bool, bool, int, int]:
    row = line.row
    return not row.is_cause, row.is_plumbing, not row.is_failed, -row.critical_us, line.folded_level
