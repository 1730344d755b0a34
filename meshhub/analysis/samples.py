"""Counts the executions that each figure of health is based on. A figure that is based on none is not reported."""

from typing import NamedTuple

from meshhub.engine.engine import Engine


class Samples(NamedTuple):
    ended: int  # The executions that the failure rate is based on.
    timed: int  # The executions that p95 is based on.


def samples_of(engine: Engine) -> dict[str, Samples]:
    """The counts of each application that has executions."""
    return {application: Samples(*counts) for application, *counts in engine.tuples("health/samples")}
