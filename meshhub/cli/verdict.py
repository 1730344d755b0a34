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
from meshhub.cli.signals.shared import TopologyOption, degraded_lines, figure, outcome, tier_lines, topology_in
from meshhub.common.errors import EXIT_GATE, UsageError
from meshhub.common.text import counted, table_lines

if TYPE_CHECKING:
    from meshhub.verdict.risks import Judgement

_DRIVERS_SHOWN = 10


@reads_paths
def command(
    paths: Paths,
    reader: Reader,
    threshold: Annotated[
        float | None, typer.Option(metavar="RISK", help="Fail at or above this. Default: the topology's, 50.")
    ] = None,
    topology: TopologyOption = None,
    root: Annotated[Path | None, typer.Option(metavar="DIR", help="Log the run in this folder, for replay.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Reduce the mesh's health to one risk from 0 to 100. Exits 5 at or above the threshold, or with no signal.

    Example: meshhub verdict artifacts/ --threshold 30
    """
    from meshhub.verdict.risks import RISK, judge

    agents = topology_in(topology) or RISK
    if threshold is not None:
        if not math.isfinite(threshold):
            raise UsageError("usage.option-value", f"--threshold {threshold} is not a finite number")
        agents = msgspec.structs.replace(agents, threshold=threshold)
    if root:  # it may lie within one of the paths
        reader = dataclasses.replace(reader, exclude=[*(reader.exclude or ()), "substrate/manifest.json"])
    warnings: list[str] = []
    with reader.load(paths) as dataset:
        judgement = judge(dataset, agents, root, warnings.append)
        warn(warnings)
        say_all(_lines(judgement), err=as_json)
        if as_json:
            print_result("verdict", judgement, dataset.warnings + warnings)
    raise typer.Exit(0 if judgement.passed else EXIT_GATE)


def _lines(judgement: "Judgement") -> Iterator[str]:
    if judgement.narrowing:
        yield f"Narrowed to {judgement.narrowing}."
    if judgement.narrowing:
        yield f"Narrowed to {judgement.narrowing}."
    if not judgement.signals:
        yield "FAIL: no signal: the files hold no execution, no eval case and no contract that can be checked"
        return
    drivers = [risk for risk in judgement.signals if risk.value]
    if drivers:
        rows = [(figure(risk.value), risk.application, risk.signal_class, risk.cause) for risk in drivers]
        yield from table_lines(("risk", "application", "signal", "cause"), rows[:_DRIVERS_SHOWN], right=(0,))
    unlisted = f"; --json lists the other {len(drivers) - _DRIVERS_SHOWN}" if len(drivers) > _DRIVERS_SHOWN else ""
    yield f"{len(drivers)} of {counted(len(judgement.signals), 'signal')} above 0{unlisted}"
    yield from ("", *tier_lines(judgement.tiers), *degraded_lines(judgement), "")
    yield f"verdict: {outcome(judgement.value, judgement.decision, judgement.threshold)}"
    if judgement.passed:
        yield f"PASS: the risk is below the threshold of {judgement.threshold!r}"
    elif judgement.decision:
        yield f"FAIL: the risk is at or above the threshold of {judgement.threshold!r}"
    else:
        yield "FAIL: no signal reached the top agent"
