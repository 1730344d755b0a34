"""One arrow for each pair of applications that a record or a contract joins. None is left out."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from meshhub.common.text import counted, format_duration
from meshhub.model.federation import DeclaredEdge
from meshhub.model.observed import Edge
from meshhub.report.contracts import Contract
from meshhub.report.links import anchor
from meshhub.report.standing import is_failing


class Arrow(NamedTuple):
    """`label` is the short text for a crowded map, and `lines` the full text for a roomy one."""

    caller: str
    receiver: str
    calls: int
    trouble: str  # `incompatible`, `failing` or nothing
    label: str
    lines: list[str]
    evidence: str

    @property
    def classes(self) -> str:
        return f"{'observed' if self.calls else 'declared'} {self.trouble}".rstrip()

    @property
    def weight(self) -> tuple[bool, bool, int]:
        """A sort key for importance: incompatible, then failing, then by number of calls."""
        return self.trouble == "incompatible", self.trouble == "failing", self.calls


def arrows_of(edges: Iterable[Edge], contracts: Iterable[Contract]) -> list[Arrow]:
    """Builds the arrows. The most important come last, and so are drawn on top."""
    observed = {(edge.from_, edge.to): edge for edge in edges}
    declared: defaultdict[tuple[str, str], dict[str, DeclaredEdge]] = defaultdict(dict)
    for evidence, edge, *_ in contracts:
        declared[edge.from_, edge.to][evidence] = edge
    arrows = [_arrow(*pair, observed.get(pair), declared[pair]) for pair in sorted({*observed, *declared})]
    return sorted(arrows, key=lambda arrow: arrow.weight)


def _arrow(caller: str, receiver: str, edge: Edge | None, contracts: dict[str, DeclaredEdge]) -> Arrow:
    """`contracts` are by anchor, the broken ones first."""
    is_broken = any(each.problems for each in contracts.values())
    if edge:
        calls, failed, noun = edge.calls, edge.failed_calls, "call"
    else:
        # An MCP call names no receiver, so it makes no edge, and only its contract's usage shows it.
        usages = [each.usage for each in contracts.values() if each.usage and each.kind == "mcp"]
        calls, failed = sum(each.calls or 0 for each in usages), sum(each.failed_calls or 0 for each in usages)
        noun = "MCP call"
    evidence = anchor("edge", caller, receiver) if edge and not is_broken else next(iter(contracts))
    label = f"{calls:,}" if calls else "declared"
    lines = [counted(calls, noun, grouped=True) + (f" · {failed:,} failed" if failed else "") if calls else label]
    if edge and edge.p95_duration_ms is not None:
        lines.append(f"p95 {format_duration(edge.p95_duration_ms)}")
    if is_broken:
        lines = ["incompatible", *lines[: bool(calls)]]
        return Arrow(caller, receiver, calls, "incompatible", "incompatible", lines, evidence)
    if is_failing(failed, calls):
        return Arrow(caller, receiver, calls, "failing", f"{failed / calls:.0%}", lines, evidence)
    return Arrow(caller, receiver, calls, "", label, lines, evidence)
