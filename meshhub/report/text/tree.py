"""A whole tree as lines of text. Indentation stops growing at a fixed depth, so the text is linear in the tree."""

from collections.abc import Iterator

from meshhub.common.text import counted, format_duration, format_usd
from meshhub.common.times import parse_time
from meshhub.model.trees import Call, Execution, Stub, Tree

INDENTED_LEVELS = 20

_Branch = tuple[Execution | Stub, Call | None]


def tree_lines(tree: Tree, asked: str) -> Iterator[str]:
    """The executions whose id is `asked` are marked."""
    counts = f"{counted(tree.executions, 'execution')} · {counted(tree.stubs, 'stub')}"
    yield f"{counts} · {counted(len(tree.applications), 'application')} · started {tree.root.started_at}"
    if tree.called_by:
        yield f"called by {tree.called_by.application} · {tree.called_by.execution_id}"
    pending: list[tuple[_Branch, int, str, bool]] = [((tree.root, None), 0, "", True)]
    while pending:
        (node, call), depth, indent, is_last = pending.pop()
        is_indented = depth <= INDENTED_LEVELS
        joint = "" if not depth else ("└─ " if is_last else "├─ ") if is_indented else f"[depth {depth}] "
        way = f"{call.tool} ({call.status}) → " if call else "child " if depth else ""
        yield f"{indent}{joint}{way}{_words(node, asked)}"
        if isinstance(node, Execution):
            below: list[_Branch] = [(each, None) for each in node.children]
            below += [(each.target, each) for each in node.calls]
            if depth and is_indented:
                indent += "   " if is_last else "│  "
            pending += [(each, depth + 1, indent, number == 0) for number, each in enumerate(reversed(below))]


def _words(node: Execution | Stub, asked: str) -> str:
    if isinstance(node, Stub):
        return f"{node.application} · {node.execution_id} ({node.reason})"
    words = [f"{node.application} › {node.workflow}", node.execution_id]
    words.append(f"{node.status} ({node.error_code})" if node.error_code else node.status)
    if node.started_at and node.ended_at:
        words.append(format_duration((parse_time(node.ended_at) - parse_time(node.started_at)).total_seconds() * 1000))
    return " · ".join([*words, format_usd(node.spend_usd)]) + ("  ←" if node.execution_id == asked else "")
