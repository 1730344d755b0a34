"""The shape of a line or document of traces in each of its dialects, and the tables that the scanner makes of it.

An absent field has its protobuf default, so nothing is required.
"""

from collections.abc import Mapping

from meshhub.common import limits
from meshhub.formats.otlp import protocols
from meshhub.model import tables
from meshhub.model.tables import Above, Column, Place
from meshhub.scanner.pairs import Listing, Pairs, Pick
from meshhub.scanner.shapes import DIGEST, ID, INTEGER, TEXT, WORD, Exactly, Maybe, Members, OneOrMany, Rows, Shape

TRACES_KIND = "otel.traces"

_BOXES = ("stringValue", "intValue", "doubleValue", "boolValue", "arrayValue", "kvlistValue")

Picks = dict[str, Pick]


def shape_of_traces(span: Picks, resource: Picks) -> Shape:
    """A row of `lines` is a whole document or one of Jaeger's traces, so a line may have several."""
    resources, jaeger_trace = _otlp_resources(span, resource), _jaeger_trace(span, resource)
    wrapped = _optional(
        trace=resources,
        result=resources,
        data=OneOrMany([Rows("lines", jaeger_trace)]),
        resourceLogs=[Rows("other_signals", {})],
        resourceMetrics=[Rows("other_signals", {})],
        kind=Exactly(TRACES_KIND),  # which no writer sets: it keeps a record from passing as a line with no spans
    )
    return OneOrMany([Rows("lines", resources | jaeger_trace | wrapped)])


def _otlp_resources(span: Picks, resource: Picks) -> dict[str, Shape]:
    one_span = _optional(
        traceId=ID,
        spanId=ID,
        traceState=TEXT,
        parentSpanId=ID,
        flags=INTEGER,
        name=TEXT,
        kind=WORD,
        startTimeUnixNano=INTEGER,
        endTimeUnixNano=INTEGER,
        attributes=_attributes(span, "span_pairs"),
        events=[Rows("events", _optional(name=TEXT, attributes=_attributes(protocols.EVENT)))],
        links=[Rows("links", _optional(traceId=ID, spanId=ID))],
        status=_optional(code=WORD, message=TEXT),
    )
    library = _optional(name=TEXT, version=WORD)
    scope = _optional(scope=library, instrumentationLibrary=library, spans=[Rows("sent", one_span)])
    one_resource = _optional(
        resource=_optional(attributes=_attributes(resource, "resource_pairs")),
        scopeSpans=[Rows("scopes", scope)],
        instrumentationLibrarySpans=[Rows("scopes", scope)],
    )
    return _optional(resourceSpans=[Rows("resources", one_resource)], batches=[Rows("resources", one_resource)])


def _jaeger_trace(span: Picks, resource: Picks) -> dict[str, Shape]:
    one_span = _optional(
        traceID=ID,
        spanID=ID,
        parentSpanID=ID,
        operationName=TEXT,
        references=[Rows("links", _optional(refType=TEXT, traceID=ID, spanID=ID), is_reference=1)],
        startTime=INTEGER,
        duration=INTEGER,
        tags=_attributes(span | protocols.JAEGER_SPAN, "span_pairs"),
        logs=[Rows("events", _optional(fields=_attributes(protocols.EVENT)))],
        processID=TEXT,
    )
    process = _optional(serviceName=TEXT, tags=_attributes(resource, "resource_pairs"))
    return _optional(spans=[Rows("sent", one_span)], processes=Members(Rows("resources", process)))


def _optional(**fields: Shape) -> dict[str, Shape]:
    return {name: Maybe(shape) for name, shape in fields.items()}


def _attributes(picks: Picks, listed_in: str | None = None) -> Pairs:
    return Pairs(picks, "key", "value", _BOXES, Listing(listed_in, limits.ATTRIBUTE_BYTES) if listed_in else None)


def scanned_tables(span: Picks, resource: Picks) -> dict[str, dict[str, Column]]:
    line = _numbers(piece=Place.PIECE, line=Place.LINE)
    of_span = _numbers(span_node=Above("node", "sent"), position=Place.POSITION)
    pair = {"key": Column(tables.TEXT, Place.KEY), "value": Column(tables.TEXT, "value")}
    return {
        "lines": line | _numbers(node=Place.NODE),
        "other_signals": line,
        "resources": _numbers(node=Place.NODE, trace_node=Above("node", "lines"))
        | _texts(process=Place.KEY, process_name="serviceName")
        | _columns(resource, "resource.attributes", "tags"),
        "scopes": _numbers(node=Place.NODE)
        | _texts(name="scope.name|instrumentationLibrary.name", version="scope.version|instrumentationLibrary.version"),
        "sent": tables.LINE_PLACES
        | _numbers(node=Place.NODE, resource_node=Above("node", "resources"), scope_node=Above("node", "scopes"))
        | _numbers(trace_node=Above("node", "lines"), flags="flags")
        | _numbers(start_ns="startTimeUnixNano", end_ns="endTimeUnixNano", start_us="startTime", duration_us="duration")
        | _texts(trace_id="traceId|traceID", span_id="spanId|spanID", parent_span_id="parentSpanId|parentSpanID")
        | _texts(name="name|operationName", kind="kind|tags.kind", process="processID")
        | _texts(scope="tags.scope", scope_version="tags.scope_version", trace_state="traceState|tags.trace_state")
        | _texts(status="status.code|tags.status", status_message="status.message|tags.status_message")
        | _columns(span, "attributes", "tags"),
        "events": of_span | _columns(protocols.EVENT, "attributes", "fields") | _texts(name="name|fields.name"),
        "links": of_span
        | _texts(kind="refType", trace_id="traceId|traceID", span_id="spanId|spanID")
        | {"is_reference": Column(tables.WHOLE)},  # Jaeger's, which has parents and links in one list
        "span_pairs": _numbers(node=Above("node", "sent")) | pair,
        "resource_pairs": _numbers(node=Above("node", "resources")) | pair,
    }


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
