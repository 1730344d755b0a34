"""The topology says which agents there are and what each reads. It is checked to lead up to exactly one top agent."""

import graphlib
import math
import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from meshhub.common import limits
from meshhub.common.errors import InputError
from meshhub.common.small_files import line_at_fault
from meshhub.signals.events import Name, canonical_json, check_size, shown
from meshhub.signals.reading.text import small_text


class Agent(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    id: Annotated[str, msgspec.Meta(min_length=1, max_length=limits.SIGNAL_NAME_LENGTH)]
    tier: Annotated[int, msgspec.Meta(ge=0, le=limits.LARGEST_NUMBER)]
    reduction: Literal["weighted-mean", "max", "sum", "linear"]
    signal_class: Name | None = msgspec.field(default=None, name="class")
    device: Name | None = None
    readings: Literal["all", "latest"] = "all"
    children: list[str] = []
    coefficients: dict[str, float] = {}

    @property
    def inputs(self) -> list[str]:
        """The ids of the agents that it reads. A linear agent may name them only in its coefficients."""
        return self.children or sorted(self.coefficients)


class Topology(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    threshold: float
    agents: list[Agent] = msgspec.field(name="agent")

    @property
    def upward(self) -> list[Agent]:
        """The agents by tier, and within a tier in declared order. The last is the top agent."""
        return sorted(self.agents, key=lambda agent: agent.tier)

    @property
    def top(self) -> Agent:
        return max(self.agents, key=lambda agent: agent.tier)


DEFAULT = Topology(
    50.0,
    [
        Agent("t0-temp", 0, "weighted-mean", signal_class="temp"),
        Agent("t0-vibe", 0, "weighted-mean", signal_class="vibe"),
        Agent("t1-site", 1, "weighted-mean", children=["t0-temp", "t0-vibe"]),
        Agent("t2-fleet", 2, "max", children=["t1-site"]),
    ],
)


def read_topology(path: Path) -> Topology:
    text = small_text(path, limits.TOPOLOGY_BYTES)
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        cause = (
            "it nests too deeply" if isinstance(error, RecursionError) else f"{error}: {line_at_fault(error, text)!r}"
        )
        raise InputError("signals.topology", f"{path} is not TOML: {cause}") from None
    return topology_of(document, str(path))


def topology_of(document: Any, place: str) -> Topology:
    try:
        topology = msgspec.convert(document, Topology)
    except msgspec.ValidationError as error:
        raise InputError("signals.topology", f"{place}: {_reworded(error)}") from None
    for fault in _faults(topology):
        raise InputError("signals.topology", f"{place}: {fault}")
    # Each verdict's event holds the topology and may list every agent as missing, so both must fit in one event.
    held = canonical_json([msgspec.to_builtins(topology), [agent.id for agent in topology.agents]])
    check_size(held, f"{place}: the topology, which each verdict holds,")
    return topology


def _reworded(error: msgspec.ValidationError) -> str:
    problem, _, path = str(error).partition(" - at `$.")
    if problem.startswith("Invalid enum"):
        choices = "all or latest" if "readings" in path else "weighted-mean, max, sum or linear"
        problem = f"{problem.removeprefix('Invalid enum value ')} is not {choices}"
    problem = re.sub("^Object contains unknown field", "unknown key", problem)
    problem = re.sub("^Object missing required field", "missing key", problem)
    return (f"{path.rstrip('`')}: " if path else "") + problem[:200].replace("Expected", "expected", 1)


def _faults(topology: Topology) -> Iterator[str]:
    """Yields what is wrong with a topology. Take only the first, since each check assumes that earlier ones passed."""
    if not math.isfinite(topology.threshold):
        yield "threshold is not a finite number"
    for name, count in Counter(agent.id for agent in topology.agents).items():
        if count > 1:
            yield f"{count} agents have the id {shown(name)}"
    tiers = {agent.id: agent.tier for agent in topology.agents}
    for agent in topology.agents:
        yield from (f"agent {shown(agent.id)} {fault}" for fault in _own_faults(agent, tiers))
    try:
        graphlib.TopologicalSorter({agent.id: agent.inputs for agent in topology.agents}).prepare()
    except graphlib.CycleError as error:
        yield "the agents form a cycle: " + " reads ".join(map(shown, error.args[1][::-1][:10]))
    for agent in topology.agents:
        for child in agent.inputs:
            if tiers[child] >= agent.tier:
                yield f"agent {shown(agent.id)} (tier {agent.tier}) reads {shown(child)}, which is not of a lower tier"
    read = {child for agent in topology.agents for child in agent.inputs}
    tops = [name for name in tiers if name not in read]
    if not tops:
        yield "there is no agent"
    if len(tops) > 1:
        yield f"exactly one agent is on top, but no agent reads {' or '.join(map(shown, tops[:10]))}"


def _own_faults(agent: Agent, tiers: dict[str, int]) -> Iterator[str]:
    if agent.tier == 0:
        if agent.inputs or agent.reduction == "linear":
            yield "is of tier 0, which reads signals: children, coefficients and linear belong to higher tiers"
        if agent.signal_class and agent.device:
            yield "has both a class and a device: give one, or neither to read all signals"
        return
    if agent.signal_class or agent.device or agent.readings != "all":
        yield f"is of tier {agent.tier}, which reads children: class, device and readings belong to tier 0"
    if not agent.inputs:
        yield f"is of tier {agent.tier} and has no children"
    for child, count in Counter(agent.inputs).items():
        if child not in tiers:
            yield f"has an unknown child, {shown(child)}"
        if count > 1:
            yield f"lists its child {shown(child)} {count} times"
    if agent.reduction == "linear":
        for child in sorted(set(agent.inputs) ^ set(agent.coefficients)):
            yield f"needs one coefficient for each child and no other, which is not so for {shown(child)}"
    elif agent.coefficients:
        yield "has coefficients, which only the linear reduction uses"
    for child, coefficient in agent.coefficients.items():
        if not math.isfinite(coefficient):
            yield f"has a coefficient for {shown(child)} that is not a finite number"
