"""The options and the wording that the signal commands have in common."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from meshhub.cli.output import print_result, say_all, warn
from meshhub.common.text import table_lines

if TYPE_CHECKING:
    from meshhub.signals.cascade import Aggregate, Verdict
    from meshhub.signals.topology import Topology

TopologyOption = Annotated[
    Path | None,
    typer.Option("--topology", metavar="FILE", help="A TOML file that says how signals are combined into one number."),
]


def topology_in(file: Path | None) -> "Topology | None":
    from meshhub.signals.topology import read_topology

    return read_topology(file) if file else None


def report(result: Any, lines: Iterable[str], as_json: bool, warnings: list[str] | None = None) -> None:
    warn(warnings or [])
    if as_json:
        print_result("signals", result, warnings or [])
    else:
        say_all(lines)


def figure(value: float, threshold: float | None = None) -> str:
    """Formats a value with four decimals, or in full if rounding would hide it or move it across the threshold."""
    text = f"{value:.4f}"
    is_misleading = threshold is not None and (float(text) >= threshold) != (value >= threshold)
    return repr(value) if is_misleading or (value and not 0.001 <= abs(value) < 1e15) else text


def side_of(threshold: float | None, decision: bool) -> str:
    """Says what a decision means, since `true` alone could be read as either good or bad."""
    return f"{'at or above' if decision else 'below'} the threshold{'' if threshold is None else f' of {threshold!r}'}"


def outcome(value: float, decision: bool, threshold: float | None = None) -> str:
    """A verdict in words, such as `52.5000, true (at or above the threshold of 50.0)`."""
    return f"{figure(value, threshold)}, {str(decision).lower()} ({side_of(threshold, decision)})"


def tier_lines(aggregates: "list[Aggregate]") -> list[str]:
    rows = [(str(each.tier), each.agent, figure(each.value), str(each.weight)) for each in aggregates]
    return table_lines(("tier", "agent", "value", "weight"), rows, right=(0, 2, 3))


def verdict_lines(verdict: "Verdict") -> list[str]:
    said = outcome(verdict.value, verdict.decision, verdict.threshold)
    logged = f"read the log up to seq {verdict.watermark}; {verdict.events_appended} events appended"
    return [f"verdict: {said}", *degraded_lines(verdict), logged]


def degraded_lines(verdict: "Verdict") -> list[str]:
    return [f"degraded: no signal reached {', '.join(verdict.missing)}"] if verdict.degraded else []
