"""Made-up tool lists, agent cards and the traces of their calls."""

import itertools
from pathlib import Path

from tests.support.declared import TEXT, fields, save
from tests.support.spans import CLIENT, SERVER, agent, span, tool, traces_file
from tests.support.spans import trace as lines_of

RECORDED = Path(__file__).parent / "recorded"
DAY = 86_400
_trace_numbers = itertools.count(1)


def published_tool(name="get", takes=None, **more):
    return {"name": name, "inputSchema": fields(id=TEXT) if takes is None else takes} | more


def tool_list(*tools, version="1.4.0", **more):
    return {"serverInfo": {"name": "crm", "version": version}, "tools": list(tools)} | more


def card(*skills, version="1.4.0", **more):
    return {
        "name": "crm",
        "version": version,
        "supportedInterfaces": [{"url": "https://crm.example", "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}],
        "defaultInputModes": ["text/plain"],
        "defaultOutputModes": ["text/plain"],
        "skills": list(skills or [{"id": "ask"}]),
    } | more


def publish(path, document):
    return save(Path(path), document)


def request(caller, *spans, version="1.4.0", **fields):
    """A trace of its own. Every service in it has this version."""
    own = {"traceId": f"{next(_trace_numbers):032x}"} | fields
    return lines_of(caller, *(each | own for each in spans), resource={"service.version": version})


def served(number, parent, name, at):
    attributes = {"mcp.method.name": "tools/call"} | tool(name)
    return span(number, parent, attributes, at=(at, at + 3), service="crm", kind=SERVER, name=f"tools/call {name}")


def mcp_call(name, caller="support", *, at=0, known_as=None, inner=(), **options):
    """As the `mcp` SDK traces it. `known_as` is the caller's own name for the tool."""
    return request(
        caller,
        span(1, None, agent("triage"), at=(at, at + 3)),
        span(2, 1, tool(known_as or name), at=(at, at + 3)),
        span(3, 2, {"mcp.method.name": "tools/call"}, at=(at, at + 3), kind=CLIENT, name=f"MCP send tools/call {name}"),
        served(4, 3, name, at),
        *inner,
        **options,
    )


def http_call(known_as, caller="support", *, at=0):
    """With only HTTP traced at both ends."""
    post = {"http.request.method": "POST", "http.route": "/mcp"}
    return request(
        caller,
        span(1, None, agent("triage"), at=(at, at + 3)),
        span(2, 1, tool(known_as), at=(at, at + 3)),
        span(3, 2, post, at=(at, at + 3), kind=CLIENT),
        span(4, 3, post, at=(at + 1, at + 2), service="crm", kind=SERVER),
    )


def trace_into_hub(*requests):
    Path("hub").mkdir(exist_ok=True)
    return traces_file("hub/traces.jsonl", *requests)
