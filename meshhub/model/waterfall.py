"""One request as rows in order of time: its executions, and all that happened within them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from meshhub.model.trees import Tree

RowKind = Literal[
    "execution", "stub", "agent", "model", "tool", "database", "queue", "host", "call", "step", "span", "wait"
]
Interval = tuple[int, int]

FAILED_STATUSES = ("failed", "timed-out", "refused")


class ExecutionKey(NamedTuple):
    execution_id: str
    application: str
    tenant_id: str


@dataclass(slots=True, eq=False)
class Row:
    """Something that happened. Times are in microseconds, as they were recorded, and None where they were not.

    `execution` is the one that it is part of, or that it stands for. `part` finds it within that execution: a span's
    id, or `step.N` or `call.N` in a record. A plumbing row is folded away until the reader asks for it. `critical`
    holds the times at which the request was waiting for this row itself, and for nothing below it.
    """

    kind: RowKind
    name: str
    execution: ExecutionKey
    start: int | None = None
    end: int | None = None
    part: str | None = None
    note: str = ""
    status: str | None = None
    call_status: str | None = None  # of the call that reached an execution or a stub, as its caller saw it
    error_code: str | None = None
    error_message: str | None = None  # may hold personal data
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_tokens: int | None = None
    usd: float | None = None
    is_unpriced: bool = False
    is_plumbing: bool = False
    is_cause: bool = False
    is_remote: bool = False  # an execution that was called, and so may have been timed by another clock
    skew_us: int = 0  # by how much such an execution starts before its call
    attributes: Sequence[tuple[str, str]] = ()
    critical: list[Interval] = field(default_factory=list)
    below: list["Row"] = field(default_factory=list)

    @property
    def is_failed(self) -> bool:
        return self.status in FAILED_STATUSES

    @property
    def duration_ms(self) -> int | None:
        """Between the nearest whole milliseconds, as the SQL counts, so that no page has two figures for it."""
        if self.start is None or self.end is None:
            return None
        return (self.end + 500) // 1000 - (self.start + 500) // 1000

    @property
    def critical_us(self) -> int:
        return sum(end - start for start, end in self.critical)

    def walk(self) -> Iterator[tuple["Row", "Row | None"]]:
        """Itself and every row below it, depth first, each with the row above. A request may be thousands deep."""
        pending: list[tuple[Row, Row | None]] = [(self, None)]
        while pending:
            row, above = pending.pop()
            yield row, above
            pending += [(each, row) for each in reversed(row.below)]


class Waterfall(NamedTuple):
    """Without `is_detailed` it has only the executions, since the page had no room for what happened within them."""

    tree: Tree
    top: Row
    is_detailed: bool
