"""Turns each application's health into risk signals from 0 to 100, and reduces them to one verdict.

This is the only link between a hub and the signal mesh. What the inputs do not show gives no signal, so it never counts
as healthy.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec

from meshhub.common.text import counted
from meshhub.common.value import Value
from meshhub.dataset import Dataset
from meshhub.model.federation import Pairing
from meshhub.model.inputs import Narrowing
from meshhub.model.observed import Health
from meshhub.signals.cascade import Aggregate, Verdict
from meshhub.signals.mesh import Mesh
from meshhub.signals.store.root import open_log
from meshhub.signals.topology import Agent, Topology

# An application is as much at risk as its highest signal, so the highest of all is the worst application.
RISK = Topology(
    50.0,
    [
        Agent("mesh-mean", 0, "weighted-mean"),
        Agent("worst-application", 0, "max"),
        Agent("risk", 1, "linear", coefficients={"mesh-mean": 0.5, "worst-application": 0.5}),
    ],
)


class Risk(Value, frozen=True, kw_only=True):
    application: str
    signal_class: str = msgspec.field(name="class")
    value: float
    cause: str


class Judgement(Verdict, frozen=True):
    """A verdict with its signals, highest first. It has `passed` if it had input and is below the threshold."""

    passed: bool
    tiers: list[Aggregate]
    signals: list[Risk]
    narrowing: Narrowing | None = None


def judge(dataset: Dataset, topology: Topology, root: Path | None, warn: Callable[[str], None]) -> Judgement:
    """Computes the verdict, and logs the run in the folder `root` if one is given."""
    risks = risks_of(dataset)
    readings = {f"{risk.application}/{risk.signal_class}": (risk.signal_class, risk.value) for risk in risks}
    with open_log(root, may_create=True, warn=warn) as log:
        cascade = Mesh(log, warn=warn).run(readings, topology)
    passed = cascade.aggregates[-1].weight > 0 and not cascade.verdict.decision
    signals = sorted(risks, key=lambda risk: -risk.value)
    for risk in signals if passed else ():  # In a large mesh, the mean can hide one application's outage.
        if risk.value >= topology.threshold and risk.value:
            alone = f"{risk.application}'s {risk.signal_class} is {risk.value:.4g}"
            warn(f"the mesh passes, but {alone}, which by itself fails the threshold: {risk.cause}")
    return Judgement(
        **msgspec.structs.asdict(cascade.verdict),
        passed=passed,
        tiers=cascade.aggregates,
        signals=signals,
        narrowing=dataset.narrowing,
    )


def risks_of(dataset: Dataset) -> list[Risk]:
    checked: dict[str, list[Pairing]] = defaultdict(list)
    for pairing in dataset.contracts.pairings:
        if pairing.is_checked:
            checked[pairing.edge.from_].append(pairing)
    return [
        Risk(application=health.application, signal_class=signal_class, value=value, cause=cause)
        for health in dataset.health
        for signal_class, value, cause in _readings(health, checked[health.application])
    ]


def _readings(health: Health, imports: list[Pairing]) -> Iterator[tuple[str, float, str]]:
    if records := health.records:
        # Rounded, because 100 × 0.29 is 28.999999999999996, which would pass a threshold of 29.
        cause = f"{records.failed} of {counted(records.executions, 'execution')} failed"
        yield "failure-rate", round(100.0 * records.failure_rate, 10), cause
    if cases := sum(suite.cases for suite in health.suites):
        lost = sum(max(suite.cases - suite.pass_hat_k, 0) for suite in health.suites)
        yield "evals", 100 * lost / cases, f"{lost} of {counted(cases, 'eval case')} lost pass^k"
    if imports:
        # One broken contract breaks its callers, however many others hold.
        broken = [each for each in imports if any(not problem.is_warning for problem in each.problems)]
        producers = ", ".join(sorted({each.edge.to for each in broken}))
        cause = f"{len(broken)} of {counted(len(imports), 'checked contract')} broken"
        yield "contracts", 100.0 if broken else 0.0, f"{cause}, with {producers}" if broken else cause
