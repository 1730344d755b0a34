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
    """One row of a waterfall. Times are in microseconds as they were recorded, or None if they were not.

    `execution` is the execution that the row belongs to or stands for. `part` identifies the row within it: a span's
    id, or `step.N` or `call.N` in a record. A row that `is_plumbing` is folded away until the reader asks for it.
    `critical` holds the intervals in which the request was waiting for this row itself, and not for a row below it.
    """

    kind: RowKind
    name: str
    execution: ExecutionKey
    start: int | None = None
    end: int | None = None
    part: str | None = None
    note: str = ""
    status: str | None = None
    call_status: str | None = None  # For an execution or a stub, how the call to it ended for the caller.
    error_code: str | None = None
    error_message: str | None = None  # It may hold personal data.
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_tokens: int | None = None
    usd: float | None = None
    is_unpriced: bool = False
    is_plumbing: bool = False
    is_cause: bool = False
    is_remote: bool = False  # Whether it is an execution that was called, and so may have another clock.
    skew_us: int = 0  # How long before its call such an execution seems to start.
    attributes: Sequence[tuple[str, str]] = ()
    critical: list[Interval] = field(default_factory=list)
    below: list["Row"] = field(default_factory=list)

    @property
    def is_failed(self) -> bool:
        return self.status in FAILED_STATUSES

    @property
    def duration_ms(self) -> int | None:
        """The duration between times that are rounded to milliseconds. The SQL does the same, so the two agree."""
        if self.start is None or self.end is None:
            return None
        return (self.end + 500) // 1000 - (self.start + 500) // 1000

    @property
    def critical_us(self) -> int:
        return sum(end - start for start, end in self.critical)

    def walk(self) -> Iterator[tuple["Row", "Row | None"]]:
        """Yields this row and all below it, depth first, each with its parent.

        It does not recurse, for deep requests.
        """
        pending: list[tuple[Row, Row | None]] = [(self, None)]
        while pending:
            row, above = pending.pop()
            yield row, above
            pending += [(each, row) for each in reversed(row.below)]


class Waterfall(NamedTuple):
    """The rows of one request. Unless it `is_detailed`, it has only the executions, since the page had no more room."""

    tree: Tree
    top: Row
    is_detailed: bool
