"""`meshhub verdict`: the health of the whole mesh as one number, and an exit status for CI."""

import dataclasses
import math
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from meshhub.cli.output import JsonFlag, print_result, say_all, warn
from meshhub.cli.reading import Paths, Reader, reads_paths
from meshhub.cli.signals.shared import TopologyOption, degraded_lines, figure, side_of, tier_lines, topology_in
from meshhub.common.errors import EXIT_GATE, UsageError
from meshhub.common.text import counted, table_lines

if TYPE_CHECKING:
    from meshhub.verdict.risks import Judgement, Risk

_DRIVERS_SHOWN = 10


@reads_paths
def command(
    paths: Paths,
    reader: Reader,
    threshold: Annotated[
        float | None,
        typer.Option(metavar="RISK", help="Fail at or above this risk. Default: 50, or that of --topology."),
    ] = None,
    topology: TopologyOption = None,
    root: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep the run in this folder, for `signals replay`.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Reduce the health of all applications to one risk from 0 to 100, and pass or fail on it.

    Each application is scored on its share of failed executions, and on its evals and contracts if it has any. Exits 5
    if the risk is at or above the threshold, or if there is nothing to score.

    Example: meshhub verdict traces/ --threshold 30
    """
    from meshhub.verdict.risks import RISK, judge

    agents = topology_in(topology) or RISK
    if threshold is not None:
        if not math.isfinite(threshold):
            raise UsageError("usage.option-value", f"--threshold {threshold} is not a finite number")
        agents = msgspec.structs.replace(agents, threshold=threshold)
    if root:  # The log may lie within one of the paths, and its manifest must not be read as an input.
        reader = dataclasses.replace(reader, exclude=[*(reader.exclude or ()), "substrate/manifest.json"])
    warnings: list[str] = []
    with reader.load(paths) as dataset:
        judgement = judge(dataset, agents, root, warnings.append)
        warn(warnings)
        say_all(_lines(judgement, is_default_topology=topology is None), err=as_json)
        if as_json:
            print_result("verdict", judgement, dataset.warnings + warnings)
    raise typer.Exit(0 if judgement.passed else EXIT_GATE)


def _lines(judgement: "Judgement", *, is_default_topology: bool) -> Iterator[str]:
    if judgement.narrowing:
        yield f"Narrowed to {judgement.narrowing}."
    if not judgement.signals:
        yield "FAIL: there is no signal to judge: the inputs hold no execution, eval case or checkable contract"
        return
    yield from _signal_lines(judgement.signals)
    yield ""
    if is_default_topology:
        mean, highest, _ = (figure(tier.value) for tier in judgement.tiers)
        yield f"The overall risk is half the mean of all signals ({mean}) plus half the highest ({highest})."
    else:
        yield from (*tier_lines(judgement.tiers), *degraded_lines(judgement), "")
    risk = f"the overall risk is {figure(judgement.value, judgement.threshold)}"
    if judgement.passed or judgement.decision:
        yield f"{'PASS' if judgement.passed else 'FAIL'}: {risk}, {side_of(judgement.threshold, judgement.decision)}"
    else:
        yield "FAIL: no signal reached the top agent of the topology, so nothing was judged"


def _signal_lines(signals: "list[Risk]") -> Iterator[str]:
    """Lists the signals that add risk, highest first."""
    drivers = [risk for risk in signals if risk.value]
    shown = drivers[:_DRIVERS_SHOWN]
    yield "A signal is one measure of one application, from 0 (healthy) to 100 (worst)."
    yield f"{len(drivers)} of {counted(len(signals), 'signal')} above 0{':' if drivers else '.'}"
    if shown:
        rows = [(figure(risk.value), risk.application, risk.signal_class, risk.cause) for risk in shown]
        yield from table_lines(("risk", "application", "signal", "cause"), rows, right=(0,), indent="  ")
    if len(drivers) > len(shown):
        yield f"--json lists the other {len(drivers) - len(shown)}."
    if any(risk.signal_class == "evals" for risk in shown):
        yield "An eval case loses pass^k when any of its repeated runs fails."
