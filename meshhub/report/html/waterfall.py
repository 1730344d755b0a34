"""A tree as rows on one time axis, depth first. Each row shows its own spend, and nothing adds them up."""

from typing import NamedTuple

from meshhub.common.text import format_duration
from meshhub.model.trees import Call, Execution, Stub, Tree
from meshhub.report.html.axis import Axis, Span, span_of
from meshhub.report.links import anchor

FAILED_CALLS = ("failed", "timed-out", "refused")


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


class Waterfall(NamedTuple):
    """`failure` is the deepest row that failed, where a failure most likely began."""

    tree: Tree
    anchor: str
    rows: list[Row]
    axis: Axis
    failure: Row | None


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
    failure = max((row for row in rows if row.is_failed), key=lambda row: row.depth, default=None)
    root = tree.root
    return Waterfall(tree, anchor("tree", root.application, root.tenant_id, root.execution_id), rows, axis, failure)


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
