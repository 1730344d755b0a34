"""The records of the log and their canonical form. Digests rest on that form, so it never changes."""

import json
from collections.abc import Callable, Iterable, Sequence
from json.encoder import encode_basestring_ascii as _quoted
from typing import Annotated, Any, NamedTuple, TypeAlias

import msgspec

from meshhub.common import limits
from meshhub.common.errors import InputError

STREAM = "mesh-1"
LARGEST_SEQ = 2**63 - 1

SIGNAL_OBSERVED = "mesh.signal.observed"
CARD_PUBLISHED = "mesh.agent.card_published"
TASK_TRANSITIONED = "mesh.task.transitioned"
AGENT_REASONED = "mesh.agent.reasoned"
AGGREGATE_EMITTED = "mesh.aggregate.emitted"
VERDICT_SYNTHESISED = "mesh.verdict.synthesised"
RUN_STARTED = "mesh.run.started"

Name: TypeAlias = Annotated[str, msgspec.Meta(min_length=1)]
Payload: TypeAlias = dict[str, Any]

# A signal fills the four columns between `seq` and `payload`. Any other event leaves them null, and fills `payload`.
COLUMNS = ("seq", "device_id", "signal_class", "value", "device_seq", "payload")
Row: TypeAlias = tuple[int, Any, Any, Any, Any, str | None]


class Signal(msgspec.Struct, frozen=True, gc=False):
    device_id: Name
    signal_class: Name
    value: float
    device_seq: Annotated[int, msgspec.Meta(ge=0, le=LARGEST_SEQ)]


class Batch(NamedTuple):
    """Signals to append. `place` takes a signal's index and says where it came from, for error messages."""

    signals: Sequence[Signal]
    place: Callable[[int], str] = "signal {}".format


def canonical_json(value: Any) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"), allow_nan=False)


def canonical_lines(rows: Iterable[Row]) -> bytes:
    """The `canonical_json` of each record, one to a line. Formatting it by hand is several times faster."""
    return "".join(
        [
            f'{{"payload":{payload},"seq":{seq},"stream":"{STREAM}"}}\n'
            if payload is not None
            else f'{{"payload":{{"device_id":{_quoted(device_id)},"device_seq":{device_seq!r},'
            f'"kind":"{SIGNAL_OBSERVED}","signal_class":{_quoted(signal_class)},"value":{value!r}}},'
            f'"seq":{seq},"stream":"{STREAM}"}}\n'
            for seq, device_id, signal_class, value, device_seq, payload in rows
        ]
    ).encode()


def check_size(payload: str, place: str) -> None:
    if len(payload) > limits.SIGNAL_PAYLOAD_BYTES:
        limit = f"the limit of {limits.SIGNAL_PAYLOAD_BYTES // limits.MIB} MiB on an event"
        raise InputError("signals.payload-too-large", f"{place} takes {len(payload):,} bytes, past {limit}")


def check_signal_sizes(batch: Batch) -> None:
    surely_fits = limits.SIGNAL_PAYLOAD_BYTES // 16  # A character's JSON escape takes at most 12 bytes.
    for index, signal in enumerate(batch.signals):
        if len(signal.device_id) + len(signal.signal_class) > surely_fits:
            payload = {"kind": SIGNAL_OBSERVED, **msgspec.structs.asdict(signal)}
            check_size(canonical_json(payload), batch.place(index))


def shown(value: object) -> str:
    """Formats a user's value for a message: in quotes if it is text, and cut to 60 characters."""
    text = json.dumps(value, ensure_ascii=False) if isinstance(value, str) else str(value)
    return text if len(text) <= 60 else text[:57] + "..."
