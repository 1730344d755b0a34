"""A made-up format that uses every kind of shape, and a full line of it, of a record and of spans, to mutate."""

import dataclasses

from benchmarks.traces.telling import boxed
from meshhub.common.span_settings import SpanSettings
from meshhub.formats.otlp.spans import spans_format
from meshhub.model import tables
from meshhub.model.tables import Above, Column, Depth, Place
from meshhub.scanner import shapes
from meshhub.scanner.json_values import load_exactly
from meshhub.scanner.line_format import LineFormat
from meshhub.scanner.pairs import Listing, Pairs, Pick
from meshhub.scanner.shapes import Exactly, Lenient, Maybe, Members, Nested, OneOrMany, Rows, Scalar, ShapeError
from tests.support.records import at, call, child, origin, record, step
from tests.support.spans import CLIENT, agent, chat, span, trace

_TYPES = {
    **dict.fromkeys((shapes.TEXT, shapes.ID, shapes.WORD), tables.TEXT),
    **dict.fromkeys((shapes.WHOLE, shapes.INTEGER, shapes.DIGEST), tables.WHOLE),
    **dict.fromkeys((shapes.TIME, shapes.MASKABLE_TIME), tables.TIME),
    shapes.NUMBER: tables.NUMBER,
    shapes.FLAG: tables.FLAG,
}
_PICKS = {
    "name": Pick(shapes.TEXT, "name", "alias", "n.*.name"),
    "label": Pick(shapes.WORD, "name", "count"),
    "count": Pick(shapes.INTEGER, "count", "*.count"),
    "prompt": Pick(shapes.DIGEST, "name", "prompt.*"),
}
_TAGS = Pairs(_PICKS, "key", "value", ("stringValue", "intValue", "arrayValue"), Listing("pairs", 8))
_ITEM = Rows("items", {"tags": Maybe(_TAGS), "more": Maybe(_TAGS), "note": Maybe(shapes.TEXT)}, origin="nested")
_ITEM["inner"] = Maybe([Nested(_ITEM, "inner", 3)])
_LINE = {kind.name.lower(): Maybe(kind) for kind in Scalar} | {
    "version": Exactly(1),
    "lenient": Lenient(shapes.WHOLE),
    "grid": Maybe([OneOrMany([Maybe(_ITEM)])]),
    "named": Maybe(Members(Rows("items", {"note": Lenient(shapes.TEXT)}))),
    "own": Maybe(Rows("items", {"note": Maybe(shapes.TEXT)}, position=-1)),
}
_TABLES = {
    "lines": {kind.name.lower(): Column(type_, kind.name.lower()) for kind, type_ in _TYPES.items()}
    | tables.LINE_PLACES
    | {"node": Column(tables.WHOLE, Place.NODE), "note": Column(tables.TEXT, "own.note|text")},
    "items": {name: Column(_TYPES[pick.kind], f"tags.{name}|more.{name}") for name, pick in _PICKS.items()}
    | {
        "node": Column(tables.WHOLE, Place.NODE),
        "parent": Column(tables.WHOLE, Above("node")),
        "line_length": Column(tables.WHOLE, Above("byte_length", "lines")),
        "line_text": Column(tables.TEXT, Above("text")),
        "position": Column(tables.WHOLE, Place.POSITION),
        "key": Column(tables.TEXT, Place.KEY),
        "depth": Column(tables.WHOLE, Depth("inner")),
        "origin": Column(tables.TEXT),
        "note": Column(tables.TEXT, "note"),
    },
    "pairs": {
        "node": Column(tables.WHOLE, Above("node")),
        "key": Column(tables.TEXT, Place.KEY),
        "value": Column(tables.TEXT, "value"),
    },
}


def _load(line, _is_unended):
    try:
        return load_exactly(line.decode("utf-8-sig"))
    except ValueError:
        raise ShapeError("is not JSON") from None


EVERYTHING = LineFormat("everything", Rows("lines", _LINE), _TABLES, _load, dictionaries=["word", "note", "key"])

_PAIRS = [
    {"key": "alias", "value": {"stringValue": "second"}},
    {"key": "name", "value": {"intValue": None, "stringValue": 'fi"rst é'}},
    {"value": {"intValue": "12"}, "key": "token.count"},
    {"key": "prompt.0", "value": {"arrayValue": {"values": [{"a": 1.5, "b": [True, "x\n"]}]}}},
    {"key": "count", "value": 7},
    {"key": "n.1.name", "value": "third", "type": "string"},
]
FULL_EVERYTHING = {
    "version": 1,
    "text": "a\tb 😀",
    "number": 0.25,
    "whole": 3,
    "flag": True,
    "time": at(0),
    "any": {"a": []},
    "maskable_time": at(1),
    "id": "00f067aa0ba902b7",
    "integer": "1760605200000000000",
    "word": 2,
    "digest": {"b": [1, None], "a": "x"},
    "lenient": 4,
    "grid": [[{"tags": _PAIRS, "more": _PAIRS[3:]}, None], [], [{"inner": [{"note": "n", "inner": [{}]}]}]],
    "named": {"p1": {"note": "one"}, "p\n2": {}},
    "own": {"note": "mine"},
}

_TIMES = {"startedAt": at(0), "endedAt": at(1)}
_WORK = {
    "error": {"code": "limit.x", "message": "m", "cause": {"code": "mesh.y"}},
    "steps": [step(decision="route:a", usd=0.5, error={"code": "step.failed"}, **_TIMES)],
    "toolCalls": [call("k", ("b", "2"), refused=False, **_TIMES)],
}
FULL_RECORD = record(
    "a",
    "1",
    origin=origin("z", "0", "j"),
    children=[child("c", children=[child("d")], **_WORK)],
    input={"a": [1, "é\n", {"b": None}]},
    pauses=[{"executionId": "c", "askedAt": at(0), "resolvedAt": at(1)}],
    spend={
        "totalUsd": 1,
        "trace": [{"caller": "c", "model": "m", "inputTokens": 1, "outputTokens": 2, "costUsd": 0.5}],
    },
    **_WORK,
)

SPANS = spans_format(SpanSettings(keep=("k*",)))
SCANNED_SPANS = dataclasses.replace(SPANS, finish=None)
_SAID = chat(9, cost=0.5, total_tokens=12) | {
    "gen_ai.output.messages": '[{"parts": [{"type": "tool_call", "name": "t", "arguments": {"a": 1}}]}]',
    "langfuse.observation.cost_details": '{"a": 1}',
    "url.full": "https://a:b@c:80/d?e",
    "rpc.grpc.status_code": 14,
    "k": "é",
}
_EVENT = {"name": "gen_ai.evaluation.result", "attributes": boxed({"gen_ai.evaluation.name": "n"})}
_LINK = {"traceId": "ab" * 16, "spanId": "cd" * 8}
_JAEGER = {"traceID": "a1", "spanID": "b2", "startTime": 10**15, "duration": 5, "processID": "p"}
_SENT = trace(
    "a",
    span(1, None, agent("a") | {"x.tokens": 3}, links=[_LINK], traceState="ot=th:8", flags=0x301),
    span(2, 1, _SAID, kind=CLIENT, error="no", events=[_EVENT]),
)
FULL_SPANS = {
    "resourceSpans": [line["resourceSpans"][0] for line in _SENT],
    "data": {
        "spans": [
            _JAEGER | {"references": [{"traceID": "a1", "spanID": "1"}], "tags": [{"key": "error", "value": True}]}
        ],
        "processes": {"p": {"serviceName": "b", "tags": [{"key": "ip", "value": "c"}]}},
    },
}
