"""Checks a log: each record must match its checksum, and each cascade must come out the same when computed again."""

import hashlib
from typing import Annotated, Any

import msgspec

from meshhub.common.errors import InputError
from meshhub.common.value import Value
from meshhub.signals.cascade import EVENTS_PER_AGENT, derive
from meshhub.signals.events import VERDICT_SYNTHESISED, canonical_json, canonical_lines
from meshhub.signals.fold import Fold
from meshhub.signals.mesh import watermark_at
from meshhub.signals.store.log import Log
from meshhub.signals.topology import topology_of


class ReplayedVerdict(Value, frozen=True):
    value: float
    decision: bool


class Replay(Value, frozen=True):
    """The result of a replay.

    `records`, `digest` and the last `verdict` describe the part that was replayed. `head` is that of the whole log.
    """

    records: int
    head: int
    digest: str
    verdict: ReplayedVerdict | None = None


class _Event(msgspec.Struct):
    kind: str


class _LoggedVerdict(msgspec.Struct):
    value: float
    decision: bool
    up_to_seq: Annotated[int, msgspec.Meta(ge=0)]
    after_seq: Annotated[int, msgspec.Meta(ge=0)]
    topology: Any


def replay(log: Log, at: int | None = None) -> Replay:
    digest, fold, verdict = hashlib.sha256(), Fold(log), None
    since_verdict: dict[int, str] = {}
    with log.transaction():
        up_to = watermark_at(log, at)
        log.audit()
        for span in log.spans(0, up_to):
            rows, lines = log.read(span)
            if span.last_seq > up_to:
                rows = [row for row in rows if row[0] <= up_to]
                lines = canonical_lines(rows)
            digest.update(lines)
            for seq, payload in [(row[0], row[5]) for row in rows if row[5] is not None]:
                since_verdict[seq] = payload
                if log.decoded(payload, _Event).kind == VERDICT_SYNTHESISED:
                    verdict = _derived_again(log, fold, seq, since_verdict)
                    since_verdict = {}
        log.count_read(up_to)
        return Replay(up_to, log.head, digest.hexdigest(), verdict)


def _derived_again(log: Log, fold: Fold, seq: int, payloads: dict[int, str]) -> ReplayedVerdict:
    place = f"{log.place}: the verdict at seq {seq}"
    logged = log.decoded(payloads[seq], _LoggedVerdict)
    topology = topology_of(logged.topology, place)
    first_seq = seq - EVENTS_PER_AGENT * len(topology.agents)
    if not logged.after_seq <= logged.up_to_seq < first_seq:
        raise _mismatch(f"{place} does not follow a whole cascade")
    summaries = fold.over(topology, logged.after_seq, logged.up_to_seq).by_agent
    again = derive(topology, summaries, after=logged.after_seq, watermark=logged.up_to_seq, first_seq=first_seq)
    value, decision = again.verdict.value, again.verdict.decision
    if (value, decision) != (logged.value, logged.decision):
        said, found = canonical_json([logged.value, logged.decision]), canonical_json([value, decision])
        raise _mismatch(f"{place} says {said}, but its signals give {found}")
    for event_seq, event in enumerate(again.events, first_seq):
        if payloads.get(event_seq) != canonical_json(event):
            raise _mismatch(f"{place} rests on a {event['kind']} at seq {event_seq} that its signals do not give")
    return ReplayedVerdict(value, decision)


def _mismatch(message: str) -> InputError:
    return InputError("signals.replay-mismatch", message)
