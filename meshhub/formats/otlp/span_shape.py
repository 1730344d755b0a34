"""The shape of a line or document of traces in each of its dialects, and the tables that the scanner makes of it.

An absent field has its protobuf default, so nothing is required.
"""

from collections.abc import Mapping

from meshhub.formats.otlp import conventions
from meshhub.model import tables
from meshhub.model.tables import Above, Column, Place
from meshhub.scanner.pairs import Pairs, Pick
from meshhub.scanner.shapes import DIGEST, ID, INTEGER, TEXT, WORD, Exactly, Maybe, Members, Rows, Shape

TRACES_KIND = "otel.traces"

_BOXES = ("stringValue", "intValue", "doubleValue", "boolValue", "arrayValue", "kvlistValue")


def _optional(**fields: Shape) -> dict[str, Shape]:
    return {name: Maybe(shape) for name, shape in fields.items()}


def _attributes(picks: dict[str, Pick]) -> Pairs:
    return Pairs(picks, "key", "value", _BOXES)


_SPAN = _optional(
    traceId=ID,
    spanId=ID,
    parentSpanId=ID,
    flags=INTEGER,
    name=TEXT,
    kind=WORD,
    startTimeUnixNano=INTEGER,
    endTimeUnixNano=INTEGER,
    attributes=_attributes(conventions.SPAN),
    events=[Rows("events", _optional(name=TEXT, attributes=_attributes(conventions.EVENT)))],
    status=_optional(code=WORD, message=TEXT),
)
_SCOPE = _optional(scope=_optional(name=TEXT), instrumentationLibrary=_optional(name=TEXT), spans=[Rows("sent", _SPAN)])
_RESOURCE = _optional(
    resource=_optional(attributes=_attributes(conventions.RESOURCE)),
    scopeSpans=[Rows("scopes", _SCOPE)],
    instrumentationLibrarySpans=[Rows("scopes", _SCOPE)],
)
_RESOURCES = _optional(resourceSpans=[Rows("resources", _RESOURCE)], batches=[Rows("resources", _RESOURCE)])

_JAEGER_SPAN = _optional(
    traceID=ID,
    spanID=ID,
    parentSpanID=ID,
    operationName=TEXT,
    references=[Rows("links", _optional(refType=TEXT, traceID=ID, spanID=ID))],
    startTime=INTEGER,
    duration=INTEGER,
    tags=_attributes(conventions.SPAN | conventions.JAEGER_SPAN),
    logs=[Rows("events", _optional(fields=_attributes(conventions.EVENT)))],
    processID=TEXT,
)
_JAEGER_TRACE = _optional(
    spans=[Rows("sent", _JAEGER_SPAN)],
    processes=Members(Rows("resources", _optional(serviceName=TEXT, tags=_attributes(conventions.RESOURCE)))),
)

TRACES = Rows(
    "lines",
    _RESOURCES
    | _optional(
        trace=_RESOURCES,
        result=_RESOURCES,
        data=[Rows("jaeger_traces", _JAEGER_TRACE)],
        resourceLogs=[Rows("other_signals", {})],
        resourceMetrics=[Rows("other_signals", {})],
        kind=Exactly(TRACES_KIND),  # which no writer sets: it keeps a record from passing as a line with no spans
    ),
)


def _columns(picks: Mapping[str, Pick], *lists: str) -> dict[str, Column]:
    """A column for each pick, from the first of these lists of attributes that a row has."""
    return {
        name: Column(
            tables.WHOLE if pick.kind in (INTEGER, DIGEST) else tables.TEXT,
            "|".join(f"{each}.{name}" for each in lists),
        )
        for name, pick in picks.items()
    }


def _texts(**fields: str | Place | Above) -> dict[str, Column]:
    return {name: Column(tables.TEXT, field) for name, field in fields.items()}


def _numbers(**fields: str | Place | Above) -> dict[str, Column]:
    return {name: Column(tables.WHOLE, field) for name, field in fields.items()}


_LINE = _numbers(piece=Place.PIECE, line=Place.LINE)
_OF_SPAN = _numbers(span_node=Above("node", "sent"), position=Place.POSITION)

SCANNED_TABLES = {
    "lines": _LINE,
    "other_signals": _LINE,
    "jaeger_traces": _numbers(node=Place.NODE),
    "resources": _numbers(node=Place.NODE, trace_node=Above("node", "jaeger_traces"))
    | _texts(process=Place.KEY, process_name="serviceName")
    | _columns(conventions.RESOURCE, "resource.attributes", "tags"),
    "scopes": _numbers(node=Place.NODE) | _texts(name="scope.name|instrumentationLibrary.name"),
    "sent": _LINE
    | _numbers(node=Place.NODE, resource_node=Above("node", "resources"), scope_node=Above("node", "scopes"))
    | _numbers(trace_node=Above("node", "jaeger_traces"), flags="flags")
    | _numbers(start_ns="startTimeUnixNano", end_ns="endTimeUnixNano", start_us="startTime", duration_us="duration")
    | _texts(trace_id="traceId|traceID", span_id="spanId|spanID", parent_span_id="parentSpanId|parentSpanID")
    | _texts(name="name|operationName", kind="kind|tags.kind", process="processID", scope="tags.scope")
    | _texts(status="status.code|tags.status", status_message="status.message|tags.status_message")
    | _texts(error_flag="tags.error_flag")
    | _columns(conventions.SPAN, "attributes", "tags"),
    "events": _OF_SPAN | _columns(conventions.EVENT, "attributes", "fields") | _texts(name="name|fields.name"),
    "links": _OF_SPAN | _texts(kind="refType", trace_id="traceID", span_id="spanID"),
}
