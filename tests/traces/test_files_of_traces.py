"""Every writer's dialect gives the same spans with every parser, and a bad file says where and why."""

import base64
import gzip
import json
from pathlib import Path

import pyarrow as pa
import pytest

import meshhub
from meshhub.formats.otlp.span_shape import TRACES_KIND
from meshhub.scanner.choice import is_scanner_built
from tests.support.loading import refusal, written
from tests.support.spans import CLIENT, chat, span, trace, traces_file

_RAISED = {"name": "exception", "attributes": [{"key": "exception.type", "value": {"stringValue": "a.Raised"}}]}
SPANS = (
    span(0xAB),
    span(2**64 - 1, 0xAB, chat(9) | {"operation.cost": 0.5}, kind=CLIENT, error="no", events=[_RAISED]),
)
RESOURCES = [line["resourceSpans"][0] for line in trace("shop", *SPANS, resource={"service.version": "1.0"})]


def changed(**changes):
    """The resources, with each named field of every span passed through its function."""
    resources = json.loads(json.dumps(RESOURCES))
    for fields in (each["scopeSpans"][0]["spans"][0] for each in resources):
        fields.update({name: change(fields[name]) for name, change in changes.items() if name in fields})
    return resources


def ids(change):
    return changed(traceId=change, spanId=change, parentSpanId=change)


def jaeger():
    def tags(attributes, **more):
        plain = {each["key"]: next(iter(each["value"].values())) for each in attributes} | more
        return [{"key": key, "value": int(value) if "usage" in key else value} for key, value in plain.items()]

    def converted(fields):
        trace_id, start = fields["traceId"][16:], int(fields["startTimeUnixNano"]) // 1000
        parent = {"refType": "CHILD_OF", "traceID": trace_id, "spanID": fields["parentSpanId"]}
        failed = {"error": True, "otel.status_description": "no", "span.kind": "client"} if fields["status"] else {}
        return {
            "traceID": trace_id,
            "spanID": fields["spanId"],
            "operationName": fields["name"],
            "references": [parent] if fields["parentSpanId"] else None,
            "startTime": start,
            "duration": 10**7,
            "tags": tags(fields["attributes"], **failed, **{"otel.scope.name": "scope"}),
            "logs": [{"fields": tags(each["attributes"], event="exception")} for each in fields.get("events", ())],
            "processID": "p2",
        }

    processes = {
        "p1": {"serviceName": "other"},
        "p2": {"serviceName": "shop", "tags": tags([], **{"service.version": "1.0"})},
    }
    spans = [converted(each["scopeSpans"][0]["spans"][0]) for each in RESOURCES]
    return {"data": [{"traceID": spans[0]["traceID"], "spans": spans, "processes": processes}], "errors": None}


def text(document, **options):
    return json.dumps(document, **options).encode()


LINES = b"".join(text({"resourceSpans": [each]}) + b"\n" for each in RESOURCES)
_OLD_TEMPO = text({"batches": ids(lambda digits: base64.b64encode(bytes.fromhex(digits)).decode())})
_NAMES = changed(kind=lambda _: "SPAN_KIND_CLIENT", status=lambda old: old and old | {"code": "STATUS_CODE_ERROR"})
DIALECTS = {
    "windows.jsonl": b"\xef\xbb\xbf" + LINES.replace(b"\n", b"\r\n\r\n"),
    "packed.jsonl.gz": gzip.compress(LINES),
    "pretty.json": text({"resourceSpans": RESOURCES}, indent=2),
    "tempo.json": text({"trace": {"resourceSpans": RESOURCES}}),
    "old-tempo.json": _OLD_TEMPO.replace(b'"scopeSpans', b'"instrumentationLibrarySpans').replace(
        b'"scope":', b'"instrumentationLibrary":'
    ),
    "upper-case.json": text({"resourceSpans": ids(str.upper)}),
    "numbers.json": text({"resourceSpans": changed(startTimeUnixNano=int, endTimeUnixNano=int)}).replace(b'"9"', b"9"),
    "points.json": text({"resourceSpans": changed(kind=float)}).replace(b'"code": 2', b'"code": 2.0'),
    "names.json": text({"resourceSpans": _NAMES}),
    "unknown-fields.json": text({"new": [1], "resourceSpans": [each | {"new": {}} for each in RESOURCES]}),
    "jaeger.json": text(jaeger(), indent=1),
    "jaeger-bare.json": text(jaeger()["data"][0], indent=1),
    "jaeger-one.json": text({"data": jaeger()["data"][0]}),
    "jaeger-array.json": text(jaeger()["data"]),
    "array.json": b"[\n" + LINES.strip().replace(b"\n", b",\n") + b"\n]",
    "spans.jsonl-2026-10-16T09-00-00.000.zst": pa.compress(LINES, "zstd", asbytes=True),
}


@pytest.mark.parametrize("parser", ["python", *["scanner"] * is_scanner_built()])
def test_every_dialect_gives_the_same_spans(monkeypatch, parser):
    monkeypatch.setenv("MESHHUB_PARSER", parser)
    files = [written(name, content) for name, content in (DIALECTS | {"plain.jsonl": LINES}).items()]
    query = """
        select span_id, parent_span_id, service, service_version, scope, kind, is_failed, error_type, error_message,
            epoch_ms(started_at), epoch_ms(ended_at), input_tokens, cost_usd, trace_high, trace_low, count(*)
        from flat.spans group by all order by span_id desc
    """
    with meshhub.load(*files, cache=False) as hub:
        assert {(each.kind, each.count) for each in hub.inputs.files} == {(TRACES_KIND, 2)}
        found = hub.sql(query).fetchall()
    start = int(SPANS[0]["startTimeUnixNano"]) // 10**6
    times, copies = (
        (start, start + 10_000),
        (0, int(RESOURCES[0]["scopeSpans"][0]["spans"][0]["traceId"], 16), len(files)),
    )
    assert found == [
        (0xAB, None, "shop", "1.0", "scope", "internal", None, None, None, *times, None, None, *copies),
        (-1, 0xAB, "shop", "1.0", "scope", "client", True, "Raised", "no", *times, 9, 0.5, *copies),
    ]


BINARY = b"\n\x90\x01\n\x1c\n\x1a\n\x0cservice.name\x12\x0a\n\x08shop"
_PLACE = "resourceSpans[0].scopeSpans[0].spans[0]"


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (text({"resourceSpans": changed(spanId=lambda _: "xyz")}), f"{_PLACE}.spanId is not an id"),
        (
            text({"resourceSpans": changed(endTimeUnixNano=lambda _: "soon")}),
            f"{_PLACE}.endTimeUnixNano is not a whole",
        ),
        (text({"resourceSpans": changed(attributes=lambda _: {})}), f"{_PLACE}.attributes is not an array"),
        (text({"kind": "agboss.execution-record"}), "keep each kind in a file of its own"),
        (LINES[:200], "the file ends inside it"),
        (b"```\n", "it begins with a code fence"),
    ],
    ids=["id", "time", "attributes", "record", "cut-off", "fence"],
)
def test_a_bad_line_is_named_with_its_field(line, words):
    message = refusal(written("bad.jsonl", LINES + line), cache=False)
    assert message.startswith("[hub.input-schema] bad.jsonl: line 3") and words in message


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (BINARY, "`format: json`"),
        (b"\0\0\0\x09\x28\xb5\x2f\xfd\x20\0\x01\0\0", "take `compression` off"),
        (LINES.decode().encode("utf-16"), "save it as UTF-8"),
        (text({"name": "a", "context": {"trace_id": "0x1"}}, indent=4), "console exporter"),
    ],
    ids=["binary", "zstd-batches", "utf-16", "console"],
)
def test_a_form_that_is_not_read_is_named_with_the_way_out(content, words):
    assert words in refusal(written("traces.json", content), cache=False)


@pytest.mark.parametrize("name", ["pretty.json", "tempo.json"])
def test_a_document_past_the_limit_points_to_json_lines(monkeypatch, name):
    monkeypatch.setattr("meshhub.common.limits.DOCUMENT_BYTES", 500)
    message = refusal(written(name, DIALECTS[name]), cache=False)
    assert message.startswith("[hub.input-limit]") and "JSON Lines" in message


def test_what_is_left_out_gets_a_warning():
    spans = span(1), span(2, startTimeUnixNano="0"), span(3, spanId=""), span(4, 1, chat("many", -1))
    file = traces_file("spans.jsonl", trace("shop", *spans), [{"resourceLogs": [{}]}, {"resourceMetrics": [{}]}, {}])
    with file.open("a") as stream:
        stream.write("not JSON\n")
    with meshhub.load(file, skip_bad_lines=True, cache=False) as hub:
        assert [warning.partition(":")[0] for warning in hub.warnings] == [
            "left out 1 span with no start time",
            "left out 1 span with no trace id or span id",
            "left out 2 lines of logs or metrics",
            "left out 1 line with no spans",
            "left out 2 usage attributes with a value that is no count or amount",
            "skipped 1 bad line",
        ]


def test_environments_get_a_warning_unless_one_is_picked(cli):
    traces = (trace(name, span(1), resource={"deployment.environment.name": name}) for name in ("live", "staging"))
    file = traces_file(Path("spans.jsonl"), *traces)
    with meshhub.load(file) as hub:
        assert hub.warnings == ["spans of 2 environments count together (live, staging): --environment picks one"]
    with meshhub.load(file, environment="live") as hub:
        assert (hub.applications, hub.warnings) == (["live"], [])
    assert "live, staging" in cli("show", file, "--environment", "lvie", "--json").error["message"]


def test_a_folder_says_what_it_passes_over_that_holds_traces():
    written("hub/spans.jsonl-2026-10-16T09-00-00.000-size.zst", pa.compress(LINES, "zstd", asbytes=True))
    written("hub/spans.pb", BINARY)
    written("hub/spans.log", LINES)
    with meshhub.load("hub") as hub:
        of_a_log, of_protobuf = hub.warnings
        assert hub.applications == ["shop"] and "name it *.jsonl" in of_a_log and "`format: json`" in of_protobuf


@pytest.mark.parametrize("parser", ["python", *["scanner"] * is_scanner_built()])
def test_a_short_line_with_very_many_spans_is_refused(monkeypatch, parser):
    def line(count):
        return b'{"resourceSpans":[{"scopeSpans":[{"spans":[%b]}]}]}' % b",".join([b"{}"] * count)

    monkeypatch.setenv("MESHHUB_PARSER", parser)
    assert refusal(written("many.jsonl", line(400_000))).startswith("[hub.input-limit] many.jsonl: line 1 holds more")
    with meshhub.load(written("few.jsonl", line(200))) as hub:
        assert hub.warnings == ["left out 200 spans with no start time: few.jsonl (200)"]


def test_a_document_has_no_line_to_name():
    file = written("jaeger.json", DIALECTS["jaeger.json"].replace(b'"duration": 10000000', b'"duration": "long"'))
    assert refusal(file) == "[hub.input-schema] jaeger.json: data[0].spans[0].duration is not a whole number"
