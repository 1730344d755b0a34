"""One arrow for each pair of applications that a record or a contract joins. None is left out."""

from typing import NamedTuple

from meshhub.common.text import format_duration
from meshhub.dataset import Dataset
from meshhub.model.observed import Edge
from meshhub.report.attention import FAILING_SHARE, contracts_of
from meshhub.report.links import anchor


class Arrow(NamedTuple):
    """`label` is all that a crowded map has room for, and `lines` say the rest."""

    caller: str
    receiver: str
    calls: int
    classes: str
    label: str
    lines: list[str]
    evidence: str


def arrows_of(dataset: Dataset) -> list[Arrow]:
    """Those that matter most come last, and so are drawn on top."""
    observed = {(edge.from_, edge.to): edge for edge in dataset.edges}
    declared: dict[tuple[str, str], tuple[str, bool]] = {}
    used = set()
    for evidence, edge, problems in contracts_of(dataset):
        if edge.usage and edge.usage.calls:
            used.add((edge.from_, edge.to))
        declared.setdefault((edge.from_, edge.to), (evidence, bool(problems)))
    arrows = [
        _arrow(*pair, observed.get(pair), *declared.get(pair, ("", False)), pair in used)
        for pair in sorted({*observed, *declared})
    ]
    return sorted(arrows, key=lambda arrow: ("incompatible" in arrow.classes, "failing" in arrow.classes, arrow.calls))


def _arrow(caller: str, receiver: str, edge: Edge | None, contract: str, is_broken: bool, is_used: bool) -> Arrow:
    if edge is None:
        classes = "declared incompatible" if is_broken else "declared"
        word = "incompatible" if is_broken else "declared"
        # An MCP call names no receiver, so it makes no edge although the records show its tool in use.
        return Arrow(
            caller, receiver, 0, classes, word if is_broken else "", [word, "tool in use"][: 1 + is_used], contract
        )
    label = f"{edge.calls:,}"
    lines = [f"{label} call{'' if edge.calls == 1 else 's'}"]
    if edge.failed_calls:
        lines[0] += f" · {edge.failed_calls:,} failed"
    if edge.p95_duration_ms is not None:
        lines.append(f"p95 {format_duration(edge.p95_duration_ms)}")
    if is_broken:
        lines = ["incompatible", *lines]
        return Arrow(caller, receiver, edge.calls, "observed incompatible", f"{label} · incompatible", lines, contract)
    is_failing = edge.failed_calls / edge.calls >= FAILING_SHARE
    classes, label = ("observed failing", f"{label} !") if is_failing else ("observed", label)
    return Arrow(caller, receiver, edge.calls, classes, label, lines, anchor("edge", caller, receiver))
