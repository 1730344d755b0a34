"""From lines of OTLP to spans that know their parents: which copy counts, shared ids, and what a service is called."""

import gzip
import json
from collections import defaultdict

from tests.reference.spans.span import CLIENT, SERVER, Span


def lines_of(*paths):
    texts = [gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes() for path in paths]
    return [json.loads(line) for text in texts for line in text.splitlines() if line.strip()]


def unboxed(holder):
    """The attributes of a span, an event or a resource, as a dictionary."""
    boxes = {each["key"]: each.get("value", {}) for each in holder.get("attributes", [])}
    return {key: int(it) if kind == "intValue" else it for key, box in boxes.items() for kind, it in box.items()}


def sent_spans(lines):
    """Every span in the order read, copies included."""
    return [
        _span(data, scoped.get("scope", {}).get("name"), unboxed(group.get("resource", {})))
        for line in lines
        for group in line.get("resourceSpans", [])
        for scoped in group["scopeSpans"]
        for data in scoped["spans"]
    ]


def _span(data, scope, resource):
    raised = [unboxed(event) for event in data.get("events", []) if event.get("name") == "exception"]
    return Span(
        trace=data["traceId"].lower(),
        id=data["spanId"].lower(),
        parent_id=data.get("parentSpanId", "").lower() or None,
        name=data.get("name", ""),
        kind=data.get("kind", 0),
        flags=data.get("flags", 0),
        start=int(data["startTimeUnixNano"]),
        end=int(data["endTimeUnixNano"]),
        status=data.get("status", {}).get("code", 0),
        status_message=data.get("status", {}).get("message") or None,
        attributes=unboxed(data),
        exception=raised[-1] if raised else {},
        link_ids=[(link["traceId"].lower(), link["spanId"].lower()) for link in data.get("links", [])],
        scope=scope,
        resource=resource,
    )


def best_copy(copies):
    """The copy that ended last, then used most tokens, then was read first."""
    return max(copies, key=lambda it: (it.end, it.figures.get("input", 0) + it.figures.get("output", 0)))


def distinct(copies):
    """The spans that were sent under one id: one, or a client's and then a server's from two services."""
    clients, servers = ([each for each in copies if each.kind == kind] for kind in (CLIENT, SERVER))
    if clients and servers and clients[0].service != servers[0].service:
        return [best_copy(clients), best_copy(servers)]
    return [best_copy(copies)]


def spans_of(lines):
    """The spans that count, oldest first, each with its application, its parent as sent and the spans it links to."""
    copies = defaultdict(list)
    for span in sent_spans(lines):
        copies[span.trace, span.id].append(span)
    by_id = {key: distinct(each) for key, each in copies.items()}
    spans = sorted((span for each in by_id.values() for span in each), key=lambda span: span.age)
    services = {span.service for span in spans}
    for span in spans:
        namespace, name = span.service
        is_shared = sum(other == name for _, other in services) > 1
        span.application = f"{namespace}/{name}" if namespace and is_shared else name
        span.parent = span.sent_parent = _parent(span, by_id)
        span.links = [by_id[key][0] for key in dict.fromkeys(span.link_ids) if key in by_id]
    return spans


def _parent(span, by_id):
    client, *server = by_id[span.trace, span.id]
    if span in server:
        return client
    named = by_id.get((span.trace, span.parent_id), [None])
    return next((each for each in named if each and each.service == span.service), named[-1])
