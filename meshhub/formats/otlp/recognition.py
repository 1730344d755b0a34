"""Tells a file of traces by its content, and names the forms of traces that are not read."""

import re
from collections.abc import Iterator
from typing import Any, BinaryIO

import msgspec

from meshhub.common import limits
from meshhub.scanner.shapes import ShapeError

_KEYS = ("resourceSpans", "batches", "resourceLogs", "resourceMetrics")
_OTLP = rb'"(?:%b)"\s*:\s*\[' % "|".join(_KEYS).encode()
_JAEGER = rb'"data"\s*:\s*\[\s*\{\s*"(?:traceID|spans|processes)"'
_ONE_OF_JAEGER = rb'(?:"data"\s*:\s*\{\s*)?"traceID"\s*:\s*"[^"]*"\s*,\s*"(?:spans|processes)"'
_DOCUMENT = rb'\{\s*(?:(?:"(?:trace|result)"\s*:\s*\{\s*)?%b|%b|%b)' % (_OTLP, _JAEGER, _ONE_OF_JAEGER)
_START = re.compile(rb"(?:\[\s*)?%b" % _DOCUMENT)
_NEXT_LINE = re.compile(rb"\s*^%b" % _DOCUMENT, re.MULTILINE)
_ANYWHERE = re.compile(rb'"(?:resourceSpans|scopeSpans|instrumentationLibrarySpans)"\s*:\s*\[|"spanID"\s*:\s*"')
_OPENING = re.compile(rb"\{|\[\s*(?:\{|\Z)")
_JAEGER_ANSWER = {"data", "total", "limit", "offset", "errors"}

_WRITE_JSON = "set `format: json` on the Collector's file exporter"
_LENGTH = rb"[\x80-\xff]{0,4}[\x00-\x7f]"
_BINARY = re.compile(rb"(?:[\x00-\x07].{3})?\n%b[\n\x12]%b[\n\x12](?=.*[\x00-\x08\x10\x12])" % (_LENGTH, _LENGTH), re.S)
_UNREAD = {
    rb'\{\s*"name":[^{}]*"context":\s*\{\s*"trace_id"': (
        "holds spans as the SDK's console exporter prints them: write them with an OTLP JSON file exporter"
    ),
    rb'\{\s*"resource_spans"': "holds OTLP with protobuf's own field names: OTLP JSON has resourceSpans",
    rb'\[\s*\[?\s*\{(?=.{0,2000}"traceId")(?=.{0,2000}"localEndpoint")': (
        f"holds Zipkin spans: pass them through a Collector, and {_WRITE_JSON}"
    ),
}
_SPAN_TIME = re.compile(rb'TimeUnixNano"\s*:\s*"?(\d{10})\d{9}\b')
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_LOOKED_AT = 8192


def starts_as_traces(start: bytes) -> bool:
    """`start` is the beginning of a file, past any byte order mark and blanks."""
    return bool(_START.match(start))


def span_times(lines: bytes) -> Iterator[int]:
    """When the spans in these lines start and end, in seconds since 1970."""
    return map(int, set(_SPAN_TIME.findall(lines)))


def holds_traces(document: Any, content: bytes) -> bool:
    """Recognises traces in a file that `starts_as_traces` did not. `document` is None unless it is one JSON value."""
    if isinstance(document, list) and document:
        document = next((each for each in document if each), {})
    if not isinstance(document, dict):
        return document is None and bool(_ANYWHERE.search(content))
    is_jaeger = isinstance(document.get("data"), list) and document.keys() <= _JAEGER_ANSWER and not document["data"]
    return is_jaeger or (
        not document.keys().isdisjoint({*_KEYS, "trace", "result", "data", "spans"}) and bool(_ANYWHERE.search(content))
    )


def unread_traces(head: bytes, start: bytes) -> str | None:
    """What the file is and what to do about it, if it holds traces in a form that is not read."""
    if _BINARY.match(head[:_LOOKED_AT]):
        return f"is binary OTLP (protobuf): {_WRITE_JSON}"
    if head[4:8] == _ZSTD_MAGIC:  # after the length of the first batch
        return "holds batches that a Collector compressed one by one: take `compression` off its file exporter"
    if b"\0" in head[:4] and starts_as_traces(head[:_LOOKED_AT].replace(b"\0", b"").lstrip(b"\xfe\xff \r\n")):
        return "holds traces in UTF-16 or UTF-32, not UTF-8: save it as UTF-8"
    return next((words for pattern, words in _UNREAD.items() if re.match(pattern, start[:_LOOKED_AT], re.S)), None)


def is_one_document(start: bytes, rest: BinaryIO) -> bool:
    """Whether a file of traces is one value over many lines. Raises a `ShapeError` if that is past the limit."""
    if b"\n" not in start:
        start += rest.readline(limits.DOCUMENT_BYTES + 1 - len(start)) + rest.read(_LOOKED_AT)
    first_line, _, others = start.partition(b"\n")
    has_next = not first_line.startswith(b"[") and _NEXT_LINE.match(others)  # an array may have an item a line
    is_document = bool(others.strip()) and not (has_next or _looks_whole(first_line))
    size = len(start) if is_document else len(first_line)
    while is_document and size <= limits.DOCUMENT_BYTES and (more := len(rest.read(limits.MIB))):
        size += more
    if size > limits.DOCUMENT_BYTES:
        limit = f"is past the limit of {limits.DOCUMENT_BYTES // limits.MIB} MiB on one document of traces"
        advice = "write JSON Lines, a batch of spans a line, as the Collector's file exporter does"
        raise ShapeError(f"{limit}: {advice}", code="hub.input-limit")
    return is_document


def _looks_whole(line: bytes) -> bool:
    """Whether a first line stands by itself: it is complete JSON, or it is too wrong to be the start of a document."""
    try:
        msgspec.json.decode(line, type=msgspec.Raw)
    except (ValueError, RecursionError):
        return not _OPENING.match(line)
    return True
