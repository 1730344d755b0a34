"""Builds each agent's A2A card from the topology alone, so its digest is the same on every host and release."""

import hashlib
from typing import Any

from meshhub.signals.events import CARD_PUBLISHED, Payload, canonical_json
from meshhub.signals.topology import Agent, Topology

PROTOCOL_VERSION = "1.0"
_JSON = "application/json"


def inputs_in_words(agent: Agent) -> str:
    if agent.tier:
        return ", ".join(agent.inputs)
    signals = "each device's latest signal" if agent.readings == "latest" else "every signal"
    if agent.signal_class:
        return f"{signals} of class {agent.signal_class}"
    return f"{signals} of device {agent.device}" if agent.device else signals


def card_of(agent: Agent, topology: Topology, url: str | None = None) -> dict[str, Any]:
    """An agent's card in A2A's JSON form. The top agent's card also has a skill for each agent below it."""
    is_top = agent.id == topology.top.id
    return {
        "name": agent.id,
        "description": _description(agent),
        "version": "1",
        "supportedInterfaces": [
            {"protocolBinding": "JSONRPC", "protocolVersion": PROTOCOL_VERSION} | ({"url": url} if url else {})
        ],
        "capabilities": {"streaming": False, "pushNotifications": False},
        "securitySchemes": {"bearer": {"httpAuthSecurityScheme": {"scheme": "Bearer"}}},
        "securityRequirements": [{"schemes": {"bearer": {}}}],
        "defaultInputModes": [_JSON, "text/plain"],
        "defaultOutputModes": [_JSON],
        "skills": [_verdict_skill(topology), *map(_skill, topology.upward[:-1])] if is_top else [_skill(agent)],
    }


def card_published(agent: Agent, topology: Topology) -> Payload:
    digest = hashlib.sha256(canonical_json(card_of(agent, topology)).encode()).hexdigest()
    return {"kind": CARD_PUBLISHED, "agent_id": agent.id, "tier": agent.tier, "card_digest": digest}


def _description(agent: Agent) -> str:
    return f"Tier {agent.tier}: {agent.reduction} of {inputs_in_words(agent)}"


def _skill(agent: Agent) -> dict[str, Any]:
    return {
        "id": agent.id,
        "name": f"Aggregate of {agent.id}",
        "description": _description(agent),
        "tags": ["aggregate", f"tier-{agent.tier}"],
        "examples": [canonical_json({"agent": agent.id})],
    }


def _verdict_skill(topology: Topology) -> dict[str, Any]:
    return {
        "id": topology.top.id,
        "name": "Verdict",
        "description": f"One number for the whole mesh, and whether it is at or above {topology.threshold!r}",
        "tags": ["verdict"],
        "examples": ["{}", '{"upToSeq":10}'],
    }
