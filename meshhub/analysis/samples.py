"""How many executions stand behind each figure of health. A figure with none behind it does not exist."""

from typing import NamedTuple

from meshhub.engine.engine import Engine


class Samples(NamedTuple):
    ended: int  # behind the failure rate
    timed: int  # behind p95


def samples_of(engine: Engine) -> dict[str, Samples]:
    """By application, for those that have records."""
    return {application: Samples(*counts) for application, *counts in engine.tuples("health/samples")}
