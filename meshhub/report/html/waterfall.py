"""A tree as rows on one time axis, depth first. A row's spend may hold that of the rows below it."""

from typing import NamedTuple

from meshhub.common.text import format_duration, format_percent
from meshhub.model.critical_path import Stretch
from meshhub.model.trees import Call, Execution, Stub, Tree
from meshhub.report.html.axis import Axis, Span, span_of
from meshhub.report.links import anchor
from meshhub.report.text.wording import totals_words

FAILED_CALLS = ("failed", "timed-out", "refused")
_STEPS_NAMED = 2


class Row(NamedTuple):
    """An execution or a stub, with the call that reached it. A root and an in-process child have no call."""

    depth: int
    node: Execution | Stub
    call: Call | None
    caller: str | None
    span: Span | None
    call_span: Span | None
    skew: str | None
    is_stub: bool
    is_failed: bool

    @property
    def is_cause(self) -> bool:
        return bool((self.call and self.call.is_cause) or (isinstance(self.node, Execution) and self.node.is_cause))

    @property
    def is_critical(self) -> bool:
        return bool(self.node.is_critical if isinstance(self.node, Execution) else self.call and self.call.is_critical)

    @property
    def longest_steps(self) -> list[Stretch]:
        """Its steps and pauses that have most time on the critical path."""
        steps = self.node.critical_steps or [] if isinstance(self.node, Execution) else []
        named = (each for each in steps if each.name or each.kind == "paused")
        return sorted(named, key=lambda each: -each.ms)[:_STEPS_NAMED]


class Waterfall(NamedTuple):
    tree: Tree
    anchor: str
    rows: list[Row]
    axis: Axis

    @property
    def totals_words(self) -> str:
        return totals_words(self.tree.totals) if self.tree.totals else ""

    @property
    def time_words(self) -> str:
        """How the critical path divides, if the request was timed."""
        if not (time := self.tree.time) or not time.application_ms:
            return ""
        parts = {
            "in models": time.model_ms,
            "in tools": time.tool_ms,
            "waiting for a person": time.paused_ms,
            "other": time.other_ms,
        }
        spent = ", ".join(f"{format_duration(ms)} {words}" for words, ms in parts.items() if ms)
        return f"{spent}. {time.application} took {format_percent(time.application_ms / sum(parts.values()))}."

    @property
    def failed_call(self) -> Row | None:
        return next((row for row in self.rows if row.is_failed and row.call), None)

    @property
    def is_listed(self) -> bool:
        """A request that stayed in one application is no tree, and is drawn only as an example."""
        return bool(self.tree.called_by) or len(self.tree.applications) > 1


def waterfall_of(tree: Tree) -> Waterfall:
    rows = []
    pending: list[tuple[Execution | Stub, Call | None, Row | None]] = [(tree.root, None, None)]
    while pending:
        node, call, above = pending.pop()
        rows.append(row := _row(node, call, above))
        if isinstance(node, Execution):
            pending += [(each.target, each, row) for each in reversed(node.calls)]
            pending += [(each, None, row) for each in reversed(node.children)]
    axis = Axis(span for row in rows for span in (row.span, row.call_span))
    root = tree.root
    return Waterfall(tree, anchor("tree", root.application, root.tenant_id, root.execution_id), rows, axis)


def _row(node: Execution | Stub, call: Call | None, above: Row | None) -> Row:
    call_span = span_of(call.started_at, call.ended_at) if call else None
    is_failed = call is not None and call.status in FAILED_CALLS
    depth, caller = (above.depth + 1, above.node.application if call else None) if above else (0, None)
    if isinstance(node, Stub):
        return Row(depth, node, call, caller, None, call_span, None, True, is_failed or node.reason == "refused")
    span = span_of(node.started_at, node.ended_at)
    cause = (call_span or above.span) if call and above else None
    skew = _skew(span, cause, "its call" if call_span else "its caller")
    return Row(depth, node, call, caller, span, call_span, skew, False, is_failed or node.status == "failed")


def _skew(span: Span | None, cause: Span | None, cause_name: str) -> str | None:
    if span and cause and span.start < cause.start:
        return f"starts {format_duration(cause.start - span.start)} before {cause_name}"
    if span and span.end is not None and span.end < span.start:
        return f"ends {format_duration(span.start - span.end)} before it starts"
    return None
