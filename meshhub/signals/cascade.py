"""Computes the verdict from the sums of tier 0, as a pure function: no clock, no model, no rounding between tiers.

Replay compares these events with the logged ones character by character, so their wording must never change.
"""

from fractions import Fraction
from typing import NamedTuple

import msgspec

from meshhub.common.errors import InputError
from meshhub.common.value import Value
from meshhub.signals import events
from meshhub.signals.events import Payload, shown
from meshhub.signals.fold import Summary
from meshhub.signals.topology import Agent, Topology

EVENTS_PER_AGENT = 7
_AGGREGATE_OFFSET = 5  # The index of the aggregate among an agent's events.


class Aggregate(Value, frozen=True):
    """One agent's result. `weight` is the number of signals behind it."""

    agent: str
    tier: int
    value: float
    weight: int


class Verdict(Value, frozen=True):
    """The top agent's value. `decision` is true if it is at or above the threshold. `missing` agents had no input."""

    value: float
    decision: bool
    threshold: float
    watermark: int
    events_appended: int
    degraded: bool
    missing: list[str]


class Cascade(NamedTuple):
    verdict: Verdict
    aggregates: list[Aggregate]
    events: list[Payload]


class _Reduced(NamedTuple):
    """An agent's exact value, with the first and last `seq` of the events that it read."""

    value: Fraction = Fraction(0)
    weight: int = 0
    from_seq: int | None = None
    to_seq: int | None = None
    observed: str = "no input"


def derive(topology: Topology, summaries: dict[str, Summary], *, after: int, watermark: int, first_seq: int) -> Cascade:
    """Computes the cascade over the signals after seq `after`, up to and including `watermark`.

    Its events refer to each other by `seq`, so `first_seq` must say where the first of them will be logged.
    """
    upward = topology.upward
    parents = {child: agent.id for agent in reversed(upward) for child in agent.inputs}
    reduced: dict[str, _Reduced] = {}
    emitted_at: dict[str, int] = {}
    aggregates: list[Aggregate] = []
    logged: list[Payload] = []
    for agent in upward:
        own = _of_children(agent, reduced, emitted_at) if agent.tier else _of_signals(agent, summaries.get(agent.id))
        reduced[agent.id] = own
        seq = first_seq + len(logged)
        emitted_at[agent.id] = seq + _AGGREGATE_OFFSET
        aggregates.append(Aggregate(agent.id, agent.tier, _rounded(own.value, agent), own.weight))
        task = {"task_id": f"{agent.id}@{seq}", "from_agent": parents.get(agent.id, events.STREAM)}
        logged += _agent_events(agent, own, aggregates[-1].value, task, watermark)
    value = aggregates[-1].value
    missing = [each.agent for each in aggregates if not each.weight]
    decision = value >= topology.threshold
    logged.append(
        {
            "kind": events.VERDICT_SYNTHESISED,
            "value": value,
            "decision": decision,
            "threshold": topology.threshold,
            "up_to_seq": watermark,
            "after_seq": after,
            "missing": missing,
            "topology": msgspec.to_builtins(topology),
        }
    )
    verdict = Verdict(value, decision, topology.threshold, watermark, len(logged), bool(missing), missing)
    return Cascade(verdict, aggregates, logged)


def _of_signals(agent: Agent, read: Summary | None) -> _Reduced:
    if read is None:
        return _Reduced()
    value = {"weighted-mean": read.total / read.weight, "max": Fraction(read.peak), "sum": read.total}[agent.reduction]
    return _Reduced(value, read.weight, read.first_seq, read.last_seq, f"signals read: {read.weight}")


def _of_children(agent: Agent, reduced: dict[str, _Reduced], emitted_at: dict[str, int]) -> _Reduced:
    present = {child: reduced[child] for child in agent.inputs if reduced[child].weight}
    if not present:
        return _Reduced()
    weight = sum(child.weight for child in present.values())
    match agent.reduction:
        case "weighted-mean":
            value = Fraction(sum(child.value * child.weight for child in present.values()), weight)
        case "max":
            value = max(child.value for child in present.values())
        case "sum":
            value = Fraction(sum(child.value for child in present.values()))
        case "linear":
            # A coefficient counts as the decimal that was typed, so that 0.7 and 0.3 make exactly 1.
            terms = (Fraction(repr(agent.coefficients[name])) * child.value for name, child in present.items())
            value = Fraction(sum(terms))
    seqs = [emitted_at[child] for child in present]
    return _Reduced(value, weight, min(seqs), max(seqs), f"children with input: {len(present)} of {len(agent.inputs)}")


def _rounded(value: Fraction, agent: Agent) -> float:
    try:
        return float(value) + 0.0
    except OverflowError:
        problem = f"the {agent.reduction} of agent {shown(agent.id)} is too large for a 64-bit float"
        raise InputError("signals.overflow", problem) from None


def _agent_events(agent: Agent, own: _Reduced, value: float, task: Payload, watermark: int) -> list[Payload]:
    who = {"agent_id": agent.id, "tier": agent.tier}

    def transition(state: str) -> Payload:
        return {"kind": events.TASK_TRANSITIONED, **task, "to_agent": agent.id, "state": state}

    def reasoned(phase: str, thought: str) -> Payload:
        read = {"from_seq": own.from_seq, "to_seq": own.to_seq}
        return {"kind": events.AGENT_REASONED, **who, "phase": phase, "thought": thought, **read}

    return [
        transition("submitted"),
        transition("working"),
        reasoned("observe", own.observed),
        reasoned("reason", f"{agent.reduction} gives {value!r}" if own.weight else "nothing to reduce"),
        reasoned("act", f"emit {value!r} with weight {own.weight}"),
        {"kind": events.AGGREGATE_EMITTED, **who, "value": value, "input_count": own.weight, "up_to_seq": watermark},
        transition("completed"),
    ]
