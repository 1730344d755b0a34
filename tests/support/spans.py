"""Made-up spans. Ids are small numbers, times are seconds, and each case has a service, and so a trace, of its own."""

import json
import zlib
from pathlib import Path

from benchmarks.traces.telling import boxed
from tests.support.records import START

SERVER, CLIENT = 2, 3
_START_NS = int(START.timestamp()) * 10**9


def span(number, parent=None, attributes=(), *, at=(0, 10), error=None, service=None, scope="scope", **fields):
    """`error` is the status message of a failed span. `service` is for one that is not the trace's own."""
    return {
        "spanId": f"{number:016x}",
        "parentSpanId": f"{parent:016x}" if parent else "",
        "name": f"span-{number}",
        "startTimeUnixNano": str(_START_NS + round(at[0] * 10**9)),
        "endTimeUnixNano": str(_START_NS + round(at[1] * 10**9)),
        "attributes": boxed(dict(attributes)),
        "status": {} if error is None else {"code": 2, "message": error},
        "service": service,
        "scope": scope,
    } | fields


def usage(tokens_in, tokens_out=1, **more):
    used = {"input_tokens": tokens_in, "output_tokens": tokens_out} | more
    return {f"gen_ai.usage.{name}": count for name, count in used.items()}


def chat(tokens_in=None, tokens_out=1, *, model="house-model", **more):
    used = {} if tokens_in is None else usage(tokens_in, tokens_out, **more)
    return {"gen_ai.operation.name": "chat", "gen_ai.request.model": model} | used


def agent(name):
    return {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": name}


def tool(name):
    return {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name}


def trace_id(service):
    return f"{zlib.crc32(service.encode()):032x}"


def execution_id(service, number):
    return f"{trace_id(service)}:{number:016x}"


def trace(service, *spans, resource=()):
    """The lines of one trace, a span each."""
    return [_line(trace_id(service), dict(each), service, dict(resource)) for each in spans]


def _line(identifier, fields, service, resource):
    attributes = boxed({"service.name": fields.pop("service") or service} | resource)
    scoped = {
        "scope": {"name": fields.pop("scope"), "version": fields.pop("scope_version", "")},
        "spans": [{"traceId": identifier} | fields],
    }
    return {"resourceSpans": [{"resource": {"attributes": attributes}, "scopeSpans": [scoped]}]}


def traces_file(path, *traces):
    path = Path(path)
    path.write_text("".join(json.dumps(line) + "\n" for lines in traces for line in lines))
    return path


def cases_file(path, cases):
    """`cases` are lists of spans, by service."""
    return traces_file(path, *(trace(service, *spans) for service, spans in cases.items()))
