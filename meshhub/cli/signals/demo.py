"""`meshhub signals demo`: every step from six made-up signals to a verdict."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from meshhub.cli.output import JsonFlag
from meshhub.cli.signals.shared import TopologyOption, figure, outcome, report, tier_lines, topology_in, verdict_lines
from meshhub.common.text import table_lines
from meshhub.signals import events

if TYPE_CHECKING:
    from meshhub.signals.demo import Demo


def demo(
    root: Annotated[Path | None, typer.Option(metavar="DIR", help="Keep the log in this new folder.")] = None,
    topology: TopologyOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Take six made-up signals to a verdict, and replay it.

    Example: meshhub signals demo --root mesh/
    """
    from meshhub.signals.demo import run_demo
    from meshhub.signals.store.root import open_log
    from meshhub.signals.topology import DEFAULT

    agents = topology_in(topology) or DEFAULT
    warnings: list[str] = []
    with open_log(root, may_create=True, warn=warnings.append) as log:
        done = run_demo(log, agents)
    report(done, _lines(done), as_json, warnings)


def _lines(done: "Demo") -> Iterator[str]:
    cards = [(str(each.seq), each.payload["agent_id"], each.payload["card_digest"]) for each in done.cards]
    appends = [(str(each.seq), *map(str, each.payload.values())) for each in done.appends]
    trace = [(str(each.seq), *_step(each.payload)) for each in done.trace]
    sections = {
        "Agents, each with the SHA-256 of its A2A card (seq is an event's number in the log)": table_lines(
            ("seq", "agent", "digest"), cards, right=(0,)
        ),
        "Signals (made up)": table_lines(("seq", *events.Signal.__struct_fields__), appends, right=(0, 3, 4)),
        "Each agent's result (weight is the number of signals behind it)": tier_lines(done.tiers),
        "What the agents logged": table_lines(("seq", "agent", "step", "what"), trace, right=(0,)),
    }
    for title, lines in sections.items():
        yield from (title, *(f"  {line}" for line in lines), "")
    yield from verdict_lines(done.verdict)
    if again := done.replay.verdict:
        yield f"replay: {outcome(again.value, again.decision)}, computed again from {done.replay.records} events"
    yield f"digest: {done.replay.digest}"


def _step(event: events.Payload) -> tuple[str, str, str]:
    match event["kind"]:
        case events.TASK_TRANSITIONED:
            return event["to_agent"], "task", event["state"]
        case events.AGENT_REASONED:
            read = f" (seq {event['from_seq']} to {event['to_seq']})"
            is_shown = event["phase"] == "observe" and event["from_seq"]
            return event["agent_id"], event["phase"], event["thought"] + (read if is_shown else "")
        case events.AGGREGATE_EMITTED:
            return event["agent_id"], "aggregate", figure(event["value"])
    return "", "verdict", outcome(event["value"], event["decision"], event["threshold"])
