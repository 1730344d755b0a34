"""Reads what an opened row of a waterfall shows from the original file: its prompt, its answer and its attributes."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from meshhub.common import limits
from meshhub.dataset import Dataset
from meshhub.formats.otlp.raw import payloads_of, spans_in
from meshhub.ingest.raw_lines import read_lines
from meshhub.ui.execution import Located, fields_of

_Json = Mapping[str, Any]

_RECORD_LISTS = {"step": "steps", "call": "toolCalls"}
_PART_OF_A_RECORD = re.compile(r"(step|call)\.([1-9]\d{0,8})", re.ASCII)
_SHOWN_AS_ROWS = ("steps", "toolCalls", "children", "input", "output")
# Where the writers put what a tool, a chain or an agent was given and gave back. A model's keys are in their tables.
_OTHER_PAYLOADS = {
    "input": (
        "gen_ai.tool.call.arguments", "input.value", "traceloop.entity.input", "tool_arguments", "ai.toolCall.args",
        "mlflow.spanInputs", "gcp.vertex.agent.llm_request", "gcp.vertex.agent.tool_call_args",
    ),
    "output": (
        "gen_ai.tool.call.result", "output.value", "traceloop.entity.output", "tool_response", "final_result",
        "ai.toolCall.result", "mlflow.spanOutputs", "gcp.vertex.agent.llm_response", "gcp.vertex.agent.tool_response",
    ),
}  # fmt: skip
_NUMBERED_MESSAGE = re.compile(r"\D+\.(\d{1,6})\.(.+)", re.ASCII)
_IN_A_BODY = ("messages", "choices", "contents")
_NOT_WORDS = ("type", "id", "tool_call_id", "role", "finish_reason", "index")


class Message(NamedTuple):
    role: str
    text: str


class AboutRow(NamedTuple):
    """The details of a row. `is_from_file` is false if the original file is not at hand, as with an export."""

    input: list[Message]
    output: list[Message]
    attributes: list[tuple[str, str]]
    events: list[tuple[str, list[tuple[str, str]]]]
    is_from_file: bool


def about_row(dataset: Dataset, located: Located, part: str) -> AboutRow | None:
    """The details of `part`, which is a span's id, `step.N`, `call.N`, or empty for the execution itself.

    Returns `None` if there is no such part.
    """
    if re.fullmatch("[0-9a-f]{16}", part) and dataset.formats:
        return _about_span_with_id(dataset, located.node_id, part)
    fields = fields_of(located)
    if numbered := _PART_OF_A_RECORD.fullmatch(part):
        listed, position = fields[_RECORD_LISTS[numbered[1]]], int(numbered[2])
        if position > len(listed):
            return None
        fields = listed[position - 1]
    elif part:
        return None
    others = {name: value for name, value in fields.items() if name not in _SHOWN_AS_ROWS}
    said = (_messages(fields.get(side)) for side in ("input", "output"))
    return AboutRow(next(said), next(said), list(_flattened(others)), [], not located.is_rebuilt)


def _about_span_with_id(dataset: Dataset, start_id: int, span_id: str) -> AboutRow | None:
    """A model span without a prompt takes that of its parent model span, which reports the same call."""
    for span in dataset.engine.dicts("ui/span", start_id=start_id, span_id=span_id):
        about = _about_span(dataset, span | {"span_id": span_id})
        if span["role"] == "model" and span["parent_span_id"] and not (about.input or about.output):
            for outer in dataset.engine.dicts("ui/span", start_id=start_id, span_id=span["parent_span_id"]):
                if outer["role"] == "model":
                    said = _about_span(dataset, outer | {"span_id": span["parent_span_id"]})
                    return about._replace(input=said.input, output=said.output)
        return about
    return None


def _about_span(dataset: Dataset, place: _Json) -> AboutRow:
    if place["byte_offset"] is None:
        return AboutRow([], [], sorted({tuple(pair.split("\x1f", 1)) for pair in place["attributes"]}), [], False)
    (line,) = read_lines(dataset.sources[place["file_number"]], [(place["byte_offset"], place["byte_length"])])
    whole = spans_in(line)[place["row_key"]]
    span, attributes, payloads = whole["span"], whole["attributes"], payloads_of(whole)
    said = [
        _messages(payloads[side] or next((attributes[key] for key in keys if key in attributes), None))
        for side, keys in _OTHER_PAYLOADS.items()
    ]
    own = {"span.name": place["name"], "span.kind": place["kind"], "span.id": place["span_id"], "scope": place["scope"]}
    of_resource = (pair.split("\x1f", 1) for pair in (place["resource_attributes"] or "").split("\x1e") if pair)
    listed = (
        own | dict(sorted(attributes.items())) | {key: value for key, value in of_resource if key not in attributes}
    )
    events = [
        (str(each.get("name") or "log"), list(_flattened(_pairs(each.get("attributes") or each.get("fields")))))
        for each in span.get("events") or span.get("logs") or ()
        if isinstance(each, dict)
    ]
    return AboutRow(
        said[0], said[1], [(key, _text(value)) for key, value in listed.items() if value is not None], events, True
    )


def _pairs(boxed: Any) -> dict[str, Any]:
    """An event's attributes, whose values OTLP boxes by type and Jaeger does not."""
    pairs = ((each.get("key"), each.get("value")) for each in boxed or () if isinstance(each, dict))
    return {str(key): next(iter(value.values()), None) if isinstance(value, dict) else value for key, value in pairs}


def _messages(payload: Any) -> list[Message]:
    """The messages of a payload. One that is not a conversation becomes a single message with no role."""
    payload = _parsed(payload)
    if turns := _conversation(payload):
        turns = [each["message"] if isinstance(each.get("message"), dict) else each for each in turns]
        return [Message(str(each.get("role") or ""), _text(_words(each))) for each in turns]
    return [] if payload is None else [Message("", _text(payload))]


def _conversation(payload: Any) -> list[_Json]:
    """Finds the turns of a conversation: under numbered keys, in a list, or in the body of a request or response."""
    if isinstance(payload, dict):
        if all(map(_NUMBERED_MESSAGE.fullmatch, payload)):
            numbered: dict[int, dict[str, Any]] = {}
            for key, value in payload.items():
                number, field = _NUMBERED_MESSAGE.findall(key)[0]
                numbered.setdefault(int(number), {})["role" if field.endswith("role") else field] = value
            return [numbered[number] for number in sorted(numbered)]
        payload = [payload] if "role" in payload else next((payload[key] for key in _IN_A_BODY if key in payload), None)
    is_listed = isinstance(payload, list) and all(isinstance(each, dict) for each in payload)
    return payload if is_listed and any(each.keys() & {"role", "content", "message"} for each in payload) else []


def _words(message: _Json) -> str:
    """What a message says, without the fields that only give it structure."""
    words, pending = [], [("", message)]
    while pending:
        key, value = pending.pop()
        if isinstance(value, str) and key in ("content", "message") and value.startswith("[{"):
            value = _parsed(value)
        if isinstance(value, dict) and key not in ("arguments", "input", "response", "result"):
            # A call's arguments are put after the name of its tool.
            fields = sorted(value.items(), key=lambda each: each[0].endswith("arguments"))
            pending += [each for each in reversed(fields) if each[0] not in _NOT_WORDS]
        elif isinstance(value, list) and key not in ("response", "result"):
            pending += [(key, each) for each in reversed(value)]
        elif value is not None:
            words.append(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
    return "\n".join(words)


def _parsed(value: Any) -> Any:
    try:
        return json.loads(value, parse_constant=str) if isinstance(value, str) and value[:1] in "[{" else value
    except (ValueError, RecursionError):
        return value


def _flattened(fields: _Json) -> Iterator[tuple[str, str]]:
    """The fields of nested objects under dotted names, without those that are empty."""
    pending = list(fields.items())[::-1]
    while pending:
        key, value = pending.pop()
        if isinstance(value, dict):
            pending += [(f"{key}.{name}", each) for name, each in reversed(value.items())]
        elif value is not None and value != []:
            yield key, _text(value)


def _text(value: Any) -> str:
    text = (
        value
        if isinstance(value, str)
        else json.dumps(value, ensure_ascii=False, indent=isinstance(value, dict) * 2 or None)
    )
    rest = len(text) - limits.SHOWN_TEXT_LENGTH
    return text if rest <= 0 else f"{text[: limits.SHOWN_TEXT_LENGTH]}… ({rest:,} more characters are in the file)"
