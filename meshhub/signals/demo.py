"""Takes six made-up signals to a verdict. It really computes each step, and gives the same result on every run."""

import msgspec

from meshhub.common.errors import UsageError
from meshhub.common.value import Value
from meshhub.signals.cards import card_published
from meshhub.signals.cascade import Aggregate, Verdict
from meshhub.signals.events import Batch, Payload, Signal
from meshhub.signals.mesh import Mesh
from meshhub.signals.replay import Replay, replay
from meshhub.signals.store.appending import append_signals
from meshhub.signals.store.log import Log
from meshhub.signals.topology import Topology

_READINGS = (("temp", 41.0), ("temp", 47.0), ("temp", 44.0), ("vibe", 61.0), ("vibe", 59.0), ("vibe", 63.0))


class Record(Value, frozen=True):
    seq: int
    payload: Payload


class Demo(Value, frozen=True):
    cards: list[Record]
    appends: list[Record]
    tiers: list[Aggregate]
    trace: list[Record]
    verdict: Verdict
    replay: Replay


def run_demo(log: Log, topology: Topology) -> Demo:
    """Runs the demo in an empty log. A log that already begins with the demo is left as it is; any other is refused."""
    with log.transaction(is_writing=True):
        if log.head == 0:
            return _logged(log, topology)
        with Log() as scratch:
            demo = run_demo(scratch, topology)
        if log.head < demo.replay.records or replay(log, demo.replay.records).digest != demo.replay.digest:
            raise UsageError("signals.log-not-empty", f"{log.place} holds other records: the demo needs a new root")
        return demo


def _logged(log: Log, topology: Topology) -> Demo:
    cards = [card_published(agent, topology) for agent in topology.agents]
    log.append_events(cards)
    appends = []
    for number, (signal_class, value) in enumerate(_READINGS, 1):
        signal = Signal(f"dev-{number:02}", signal_class, value, 1)
        appends.append(Record(append_signals(log, [Batch([signal])]).seq, msgspec.structs.asdict(signal)))
    cascade = Mesh(log, topology).cascade()
    trace = _numbered(cascade.events, cascade.verdict.watermark + 1)
    return Demo(_numbered(cards, 1), appends, cascade.aggregates, trace, cascade.verdict, replay(log))


def _numbered(payloads: list[Payload], first_seq: int) -> list[Record]:
    return [Record(seq, payload) for seq, payload in enumerate(payloads, first_seq)]
