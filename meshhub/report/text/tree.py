"""A whole tree as lines of text. Indentation stops growing at a fixed depth, so the text is linear in the tree."""

from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta

from meshhub.analysis.waterfall.timing import NOTABLE_SHARE, NOTABLE_US
from meshhub.common.text import counted, format_duration
from meshhub.model.causes import TreeCause
from meshhub.model.trees import Call, Execution, Stub, TimeSplit, Tree
from meshhub.report.text.failures import cause_words
from meshhub.report.text.wording import amount, totals_words

INDENTED_LEVELS = 20

_Branch = tuple[Execution | Stub, Call | None]
_Durations = Mapping[tuple[str, str, str], int]  # Milliseconds, by application, tenant and execution id.


def tree_lines(tree: Tree, asked: str, durations_ms: _Durations) -> Iterator[str]:
    """The executions whose id is `asked` are marked."""
    counts = counted(tree.executions, "execution") + (f" · {counted(tree.stubs, 'stub')}" if tree.stubs else "")
    yield f"{counts} · {counted(len(tree.applications), 'application')} · started {tree.root.started_at}"
    if tree.called_by:
        yield f"called by {tree.called_by.application} · {tree.called_by.execution_id}"
    pending: list[tuple[_Branch, int, str, bool]] = [((tree.root, None), 0, "", True)]
    waits: list[str] = []
    while pending:
        (node, call), depth, indent, is_last = pending.pop()
        is_indented = depth <= INDENTED_LEVELS
        joint = "" if not depth else ("└─ " if is_last else "├─ ") if is_indented else f"[depth {depth}] "
        way = f"{call.tool} ({call.status}) → " if call else "child " if depth else ""
        is_critical = depth and (call.is_critical if call else isinstance(node, Execution) and node.is_critical)
        yield f"{indent}{joint}{way}{_words(node, asked, bool(is_critical), durations_ms)}"
        if call and is_critical and isinstance(node, Execution):
            waits += _wait_words(call, node, durations_ms, _duration_of(tree.root, durations_ms))
        if isinstance(node, Execution):
            below: list[_Branch] = [(each, None) for each in node.children]
            below += [(each.target, each) for each in node.calls]
            if depth and is_indented:
                indent += "   " if is_last else "│  "
            pending += [(each, depth + 1, indent, number == 0) for number, each in enumerate(reversed(below))]
    if tree.totals:
        yield f"whole request: {totals_words(tree.totals)}"
    if tree.time:
        yield _time_words(tree.time)
    yield from waits
    yield from (f"handled: {_cause_words(each)}" for each in tree.handled or ())
    if tree.cause:
        yield f"root cause: {_cause_words(tree.cause)}"


def _time_words(time: TimeSplit) -> str:
    parts = {"in models": time.model_ms, "in tools": time.tool_ms, "paused": time.paused_ms, "other": time.other_ms}
    split = ", ".join(f"{format_duration(ms)} {words}" for words, ms in parts.items() if ms) or "0 ms"
    return f"critical path: {split}; most in {time.application} ({format_duration(time.application_ms)})"


def _wait_words(call: Call, receiver: Execution, durations_ms: _Durations, request_ms: int | None) -> list[str]:
    """A line for a call that took much longer than its receiver ran, since no line of the tree shows that time.

    Only the two durations are compared, because the two services have different clocks.
    """
    ran_ms = _duration_of(receiver, durations_ms)
    if not (call.started_at and call.ended_at and request_ms) or ran_ms is None:
        return []
    took = datetime.fromisoformat(call.ended_at) - datetime.fromisoformat(call.started_at)
    took_ms = took / timedelta(milliseconds=1)
    if took_ms - ran_ms < max(NOTABLE_US / 1000, request_ms * NOTABLE_SHARE):
        return []
    return [
        f"waiting: {call.tool} took {format_duration(took_ms)}, but {receiver.application} ran for only"
        f" {format_duration(ran_ms)}; the other {format_duration(took_ms - ran_ms)} passed before or after that,"
        " as in a queue, a cold start or the network"
    ]


def _duration_of(execution: Execution, durations_ms: _Durations) -> int | None:
    return durations_ms.get((execution.application, execution.tenant_id, execution.execution_id))


def _cause_words(cause: TreeCause) -> str:
    seen = f", seen by {cause.seen_by}" if cause.seen_by != cause.application else ""
    message = f": {cause.message}" if cause.message else ""
    return f"{cause.application} · {cause_words(cause)} ({cause.execution_id}{seen}){message}"


def _words(node: Execution | Stub, asked: str, is_critical: bool, durations_ms: _Durations) -> str:
    mark = " · on the critical path" * is_critical
    if isinstance(node, Stub):
        return f"{' · '.join(filter(None, (node.application, node.execution_id)))} ({node.reason}){mark}"
    words = [f"{node.application} › {node.workflow}", node.execution_id]
    words.append(f"{node.status} ({node.error_code})" if node.error_code else node.status)
    if (took := _duration_of(node, durations_ms)) is not None:
        words.append(format_duration(took))
    words.append(amount(node.spend_usd, node.unpriced_calls))
    return " · ".join(words) + mark + ("  ←" if node.execution_id == asked else "")
