"""Calls through MCP, A2A, proxies, gateways and queues, calls that nobody answered, and what is to blame."""

from pathlib import Path

import pytest

import meshhub
from tests.support.loading import written
from tests.support.spans import CLIENT, SERVER, agent, cases_file, chat, span, tool, trace, trace_id, traces_file

TYPE, STATUS = "error.type", "http.response.status_code"
POST, PRODUCER, CONSUMER = {"http.request.method": "POST"}, 4, 5
CONFIG = b"""
[applications.proxy]
pass-through = true

[housekeeping]
add = ["/internal/*"]
remove = ["/ping"]
"""


def get(path):
    return {"http.request.method": "GET", "url.path": path}


def client(number, parent, said=(), **fields):
    return span(number, parent, POST | dict(said), kind=CLIENT, **fields)


def server(number, parent, service, said=(), **fields):
    return span(number, parent, POST | dict(said), kind=SERVER, service=service, **fields)


def mcp(first, parent, method, **failure):
    """The SDK's pair of spans, and the HTTP pair beside it."""
    said = {"mcp.method.name": method}
    return [
        span(first, parent, said, kind=CLIENT, **failure),
        client(first + 1, first, {"server.address": "tools.example"}),
        server(first + 2, first + 1, "far"),
        span(first + 3, first, said | {"rpc.response.status_code": "-32602"}, kind=SERVER, service="far", **failure),
    ]


def raised(name):
    return {TYPE: name}


FAILED_ROOT = span(1, None, {STATUS: 500}, error="")
_HANDLER = "a2a.server.DefaultRequestHandler.on_message_send"
_A2A = [
    FAILED_ROOT,
    span(2, 1, raised("InternalError"), name="a2a.client.transports.Rpc.send_message", kind=CLIENT, error="no"),
    client(3, 2),
    server(4, 3, "far"),
    span(5, 4, raised("<class 'app.Declined'>"), name=_HANDLER, service="far", error="no"),
    span(6, 5, raised("QueueEmpty"), name="a2a.server.events.EventQueue.dequeue_event", service="far", error="empty"),
]
_STOCK = {"server.address": "10.0.0.7", "server.port": 80}
# By case: its spans, its edges as (receiver, calls, failed), and its cause as (application, code, dependency).
CASES = {
    "mcp": (
        [FAILED_ROOT, *mcp(2, 1, "tools/list"), *mcp(6, 1, "tools/call", error="bad")],
        [("far", 1, 1)],
        ("far", "rpc.-32602", None),
    ),
    "a2a": (_A2A, [("far", 1, 1)], ("far", "Declined", None)),
    "retried": (
        [
            span(1, None, agent("a") | raised("Invalid"), error=""),
            span(2, 1, chat() | raised("RateLimit"), name="chat", at=(0, 1), error=""),
            span(3, 1, chat(9), name="chat", at=(1, 2)),
        ],
        [],
        ("retried", "Invalid", None),
    ),
    "not-found": (
        [span(1, None, raised("Own"), error=""), client(2, 1, {STATUS: 404, "peer.service": "wiki"}, error="")],
        [],
        ("not-found", "Own", None),
    ),
    "silent-proxy": (
        [
            FAILED_ROOT,
            server(2, 1, "envoy", {"error": "true"}),
            client(3, 2, {STATUS: 503}, service="envoy"),
            server(4, 3, "far", raised("KeyError"), error=""),
        ],
        [("envoy", 1, 1)],
        ("far", "KeyError", None),
    ),
    "paused": ([span(1, None, agent("a") | raised("langgraph.errors.GraphInterrupt"), error="approve?")], [], None),
    "receiver-down": (
        [
            FAILED_ROOT,
            client(2, 1, _STOCK, at=(0, 1)),
            server(3, 2, "stock", at=(0, 1)),
            client(4, 1, _STOCK | raised("ConnectError"), at=(2, 3), error=""),
        ],
        [("stock", 2, 1)],
        ("stock", "ConnectError", None),
    ),
    "outside-down": (
        [FAILED_ROOT, client(2, 1, {"url.full": "https://me:secret@pay.example:8443/a?b", STATUS: 503})],
        [],
        ("outside-down", "http.503", "pay.example"),
    ),
    "database-down": (
        [FAILED_ROOT, span(2, 1, {"db.namespace": "stock", "rpc.grpc.status_code": 14}, kind=CLIENT)],
        [],
        ("database-down", "grpc.UNAVAILABLE", "stock"),
    ),
    "pass-through": (
        [span(1), client(2, 1), server(3, 2, "proxy"), client(4, 3, service="proxy"), server(5, 4, "far")],
        [("far", 1, 0)],
        None,
    ),
    "shared-id": ([span(1), client(2, 1), server(2, 1, "far"), span(3, 2, service="far")], [("far", 1, 0)], None),
    "queue": (
        [FAILED_ROOT, span(2, 1, {"messaging.system": "kafka"}, kind=PRODUCER)],
        [("worker", 1, 1)],
        ("queue", "http.500", None),
    ),
    "gateway": (
        [
            span(1, None, agent("a")),
            span(2, 1, tool("ask")),
            span(3, 2, chat(9, 2)),
            span(4, 3, chat(11, 2, cost=0.5), service="gate"),
        ],
        [("gate", 1, 0)],
        None,
    ),
}
_LINK = [{"traceId": trace_id("queue"), "spanId": f"{2:016x}"}]
OTHERS = {
    "worker": [span(1, None, raised("Late"), kind=CONSUMER, links=_LINK, at=(20, 30), error="")],
    "probed": [
        span(1, None, get("/healthz/")),
        span(2, None, get("/agents/a/.well-known/agent-card.json")),
        span(3, None, get("/internal/stats")),
        span(4, None, {"rpc.service": "grpc.health.v1.Health"}),
        span(5, None, get("/ping"), name="ping"),
        span(6, None, get("/health"), name="deep health"),
        span(7, 6, chat(9)),
    ],
}


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    folder = tmp_path_factory.mktemp("calls")
    file = cases_file(folder / "spans.jsonl", {name: spans for name, (spans, *_) in CASES.items()} | OTHERS)
    with meshhub.load(file, config=written(folder / "meshhub.toml", CONFIG), cache=False) as hub:
        hub.sql("create table all_requests as from requests; select 1")
        yield hub


@pytest.mark.parametrize("case", CASES)
def test_the_edges_and_the_cause(hub, case):
    _, edges, cause = CASES[case]
    assert [(each.to, each.calls, each.failed_calls) for each in hub.edges if each.from_ == case] == edges
    query = "select cause_application, cause_code, cause_dependency from all_requests where application = ?"
    assert hub.sql(query, [case]).fetchall() == [cause or (None, None, None)]


def test_housekeeping_is_counted_and_in_no_figure(hub):
    query = "select entry from all_requests where application = 'probed' order by 1"
    assert hub.sql(query).fetchall() == [("deep health",), ("ping",)]
    assert (hub.inputs.housekeeping, hub.warnings) == (4 + 1, [])  # one is MCP's listing


def test_a_tree_says_why_a_receiver_is_not_in_it(hub):
    (queued,) = hub.tree(trace_id("queue")).root.calls
    _, lost = hub.tree(trace_id("receiver-down")).root.calls
    assert (queued.target.reason, queued.target.execution_id[:32]) == ("queued", trace_id("worker"))
    assert (lost.target.reason, lost.target.application, lost.is_cause) == ("no answer", "stock", True)


def test_a_gateways_spend_is_its_callers_and_that_call_is_no_tool_call(hub):
    spent = "select application, input_tokens, cost_usd::double, duration_ms from model_calls"
    assert hub.sql(f"{spent} where application like 'gate%'").fetchall() == [("gateway", 11, 0.5, 10_000)]
    tools = "select tool, remote_application from tool_calls where application = 'gateway'"
    assert hub.sql(tools).fetchall() == [("ask", None)]
    assert hub.tree(trace_id("gateway")).time.application == "gateway"


def test_the_cause_is_worded_with_its_dependency(cli):
    file = cases_file("spans.jsonl", {"desk": CASES["outside-down"][0]})
    assert "desk: http.503 from pay.example in span-1 failed 1 request" in cli("show", file, "--html", "page.html").out
    assert "→ pay.example" in Path("page.html").read_text()


def test_a_name_that_two_namespaces_share_stands_for_both(cli):
    def of(team, name, **failure):
        return trace(f"{team} {name}", span(1, service=name, **failure), resource={"service.namespace": team})

    file = traces_file("spans.jsonl", of("sales", "api"), of("support", "api", error=""), of("sales", "shop"))
    config = written("meshhub.toml", b'[applications.api]\nteam = "web"\nmax-failure-rate = "5%"\n')
    for narrowing in (["--application", "api"], ["--team", "web"]):
        health = cli("show", file, "--config", config, *narrowing, "--json").result["health"]
        assert [each["application"] for each in health] == ["sales/api", "support/api"]
    with meshhub.load(file, config=config) as hub:
        assert hub.applications == ["sales/api", "shop", "support/api"]
        found = [(each.application, each.status) for each in hub.check().findings]
        assert found == [("support/api", "failed"), ("sales/api", "passed")]
