"""Made-up requests through a few services, drawn from a seed, in shapes that reach every rule for spans."""

# The nesting of the `with` statements is that of the spans.
# ruff: noqa: SIM117

from tests.reference.spans.drafts import Trace
from tests.reference.spans.model_spans import PROXY, ModelSpans, usage
from tests.reference.spans.span import CLIENT, CONSUMER, PRODUCER, SERVER

SETTINGS = """
[applications.proxy]
pass-through = true

[prices."house-flat"]
input = 2
output = 8
cache-read = 0.5
cache-write = 2.5

[[prices."house-dated"]]
from = 2026-10-18
input = 1
output = 3

[[prices."house-dated"]]
input = 4
output = 12

[[prices."house-dated"]]
from = 2026-10-17
input = 2
output = 6

[prices."house-new"]
from = 2026-10-17
input = 5
output = 7
"""
SERVICES = (
    {"service.name": "desk", "service.version": "1.0"},
    {"service.name": "billing", "service.version": "2.1", "tenant.id": "of-the-resource"},
    {"service.name": "stock", "service.namespace": "shop"},
    {"service.name": "api", "service.namespace": "sales"},
    {"service.name": "api", "service.namespace": "support"},
)
LABELS = ("tenant.id", "agboss.tenant.id", "session.id", "gen_ai.conversation.id", "user.id", "enduser.id")
PEERS = (
    {"peer.service": "payments"},
    {"peer.service": "stock"},
    {"server.address": "billing"},
    {"server.address": "10.0.0.1", "server.port": 8000},
    {"server.address": "10.0.0.1", "server.port": 9000},
    {"server.address": "balancer", "server.port": 80},
    {"url.full": "https://user:secret@maps.example/route?key=1"},
    {"db.system.name": "postgresql", "db.namespace": "billing", "server.address": "db"},
    {"rpc.system": "grpc", "rpc.service": "shop.Cart", "server.address": "cart"},
)
POST, GET = {"http.request.method": "POST"}, {"http.request.method": "GET"}
A2A_CLIENT = "a2a.client.transports.jsonrpc.JsonRpcTransport"
A2A_HANDLER = "a2a.server.request_handlers.DefaultRequestHandler.on_message_send"
DAY_MS = 86_400_000
DEEPEST, MOST_SPANS = 12, 40  # past either, a request starts nothing more that can nest


def forest(random, requests):
    """The spans of so many requests over three days, and of the consumers that they set going."""
    return [draft for _ in range(requests) for draft in Request(random, random.randrange(3 * DAY_MS)).grow()]


class Request:
    def __init__(self, random, now):
        self.trace, self.pick = Trace(random, now), random.choice
        self.elsewhere = []  # the spans of other traces that link to this one

    def grow(self):
        service = self.pick(SERVICES)
        self.pick([self.serve] * 6 + [self.agent] * 3 + [self.serve_a_probe])(resource=service)
        return self.trace.drafts + self.elsewhere

    def labels(self):
        return {key: f"{key}-{self.pick('abc')}" for key in LABELS if self.trace.chance(0.05)}

    def work(self, draft):
        """Fills a span with a few things, one after another or at once, and gives it its outcome."""
        trace = self.trace
        leaves = [self.model_call] * 3 + [self.unanswered_call] * 2
        nesting = [self.agent, self.tool, self.step, self.http_call] * 2 + [self.mcp_call, self.a2a_call, self.publish]
        rare = [self.probe, self.grpc_call, self.tool_beside_its_call, self.background_task]
        for _ in range(self.pick((0, 1, 1, 2, 2, 3))):
            began = trace.now
            has_room = trace.depth < DEEPEST and len(trace.drafts) < MOST_SPANS
            self.pick(leaves + nesting + rare if has_room else leaves)()
            if trace.chance(0.1):
                trace.now = began
        trace.conclude(draft)

    def model_call(self):
        ModelSpans(self.trace).write()

    def agent(self, **fields):
        name = self.pick(("planner", "helper", "Agent workflow"))
        said = {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": name} | self.labels()
        if self.trace.chance(0.3):
            said |= usage(self.trace)
        with self.trace.span(name, said, **fields) as draft:
            self.work(draft)

    def _tool_span(self):
        name = self.pick(("search", "refund", "lookup"))
        return self.trace.span(name, {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name})

    def tool(self):
        with self._tool_span() as draft:
            self.work(draft)

    def tool_beside_its_call(self):
        with self._tool_span() as draft:
            made = len(self.trace.drafts)
            self.http_call()
            self.trace.drafts[made].parent_id = draft.parent_id
            self.trace.conclude(draft)

    def step(self):
        stated = {"gen_ai.workflow.name": self.pick(("triage", "refunds"))} if self.trace.chance(0.15) else {}
        with self.trace.span(self.pick(("plan", "act")), stated | self.labels()) as draft:
            self.work(draft)

    def serve(self, inside=None, **fields):
        said = POST | self.labels() | ({"http.route": "/ask/{topic}"} if self.trace.chance(0.7) else {})
        flags = self.pick((0, 0x100, 0x301)) if self.trace.depth else 0
        with self.trace.span("POST /ask/42", said, kind=SERVER, flags=flags, **fields) as draft:
            (inside or self.work)(draft)
            if self.trace.chance(0.2):
                with self.trace.span("POST /ask http send") as sending:
                    self.trace.conclude(sending, rate=0.3)
        return draft

    def _address(self, service):
        """Each service has an address of its own, and a balancer's leads to any of them."""
        own = {"server.address": f"10.0.0.{SERVICES.index(service)}", "server.port": 8000}
        return self.pick((own, own, {"server.address": "balancer", "server.port": 80}, {}))

    def http_call(self):
        trace, service = self.trace, self.pick(SERVICES)
        is_proxied = trace.chance(0.2)
        address = {"server.address": "proxy", "server.port": 80} if is_proxied else self._address(service)
        for _ in range(2):
            with trace.span("POST", POST | address, kind=CLIENT) as client:
                if is_proxied:
                    self._through_the_proxy(service)
                elif trace.chance(0.1) and service != client.resource:
                    self._share_the_id(client, self.serve(resource=service))
                else:
                    self.serve(resource=service)
                trace.conclude(client)
            if not (client.has_trouble_below and trace.chance(0.3)):
                return

    def _through_the_proxy(self, service):
        with self.trace.span("ingress", POST, resource=PROXY, kind=SERVER) as ingress:
            with self.trace.span("egress", POST | self._address(service), kind=CLIENT) as egress:
                self.serve(resource=service)
                self.trace.conclude(egress)
            self.trace.conclude(ingress)

    def _share_the_id(self, client, server):
        for draft in self.trace.drafts:
            if draft.parent_id == server.id:
                draft.parent_id = client.id
        server.id, server.parent_id = client.id, client.parent_id

    def grpc_call(self):
        said = {"rpc.system": "grpc", "rpc.service": "shop.Orders"}
        with self.trace.span("shop.Orders/Get", said, kind=CLIENT) as client:
            with self.trace.span("shop.Orders/Get", said, resource=self.pick(SERVICES), kind=SERVER) as server:
                self.work(server)
            self.trace.conclude(client)

    def unanswered_call(self):
        peer = self.pick(PEERS)
        said = peer if {"db.system.name", "rpc.system"} & {*peer} else peer | POST
        for _ in range(self.pick((1, 1, 2))):
            with self.trace.span("call", said, kind=CLIENT) as draft:
                if self.trace.chance(0.1):
                    with self.trace.span("connect", self.pick(PEERS), kind=CLIENT) as inner:
                        self.trace.conclude(inner, rate=0.4)
                self.trace.conclude(draft, rate=0.4)

    def serve_a_probe(self, **fields):
        path = self.pick(("/healthz", "/ping", "/metrics", "/.well-known/agent-card.json"))
        said = self.pick([GET | {"http.route": path}] * 4 + [POST | {"http.route": "/ping"}])
        said = self.pick([said] * 5 + [{"rpc.system": "grpc", "rpc.service": "grpc.health.v1.Health"}])
        with self.trace.span("probe", said, kind=SERVER, **fields) as draft:
            if self.trace.chance(0.3) and "agent-card" not in path:
                self.pick((self.model_call, self.unanswered_call))()
            self.trace.conclude(draft)

    def probe(self):
        service = self.pick(SERVICES)
        with self.trace.span("GET", GET | self._address(service), kind=CLIENT):
            self.serve_a_probe(resource=service, flags=0x301)

    def mcp_call(self):
        """The server's own span is under the client's, with or without an HTTP pair beside it."""
        trace, service = self.trace, self.pick(SERVICES)
        method = self.pick(("tools/call", "tools/call", "resources/read", "tools/list", "ping"))
        said = {"mcp.method.name": method}
        as_a_tool = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "refund"}
        with trace.span(f"MCP send {method}", said, kind=CLIENT) as client:

            def handle(_=None):
                told = said | (as_a_tool if method == "tools/call" else {})
                with trace.span(method, told, resource=service, under=client, kind=SERVER, flags=0x301) as handler:
                    if method in ("tools/call", "resources/read"):
                        self.work(handler)

            if trace.chance(0.3):
                handle()
            else:
                with trace.span("POST", POST | self._address(service), kind=CLIENT):
                    with trace.span("POST /mcp", POST, resource=service, kind=SERVER, flags=0x301):
                        handle()
            trace.conclude(client)

    def a2a_call(self):
        trace, service = self.trace, self.pick(SERVICES)
        with trace.span(f"{A2A_CLIENT}.send_message", kind=CLIENT) as outer:
            with trace.span(f"{A2A_CLIENT}._send_request", kind=CLIENT) as inner:
                with trace.span("POST", POST | self._address(service), kind=CLIENT):
                    with trace.span("POST /", POST, resource=service, kind=SERVER, flags=0x301):
                        with trace.span(A2A_HANDLER, kind=SERVER) as handler:
                            self.work(handler)
                            with trace.span("a2a.server.events.EventQueue.dequeue_event", kind=SERVER) as event:
                                trace.conclude(event, rate=0.3)
                trace.conclude(inner)
            trace.conclude(outer)

    def publish(self):
        queue = {"messaging.system": "kafka", "messaging.destination.name": "jobs"}
        with self.trace.span("send jobs", queue, kind=PRODUCER) as producer:
            self.trace.conclude(producer)
        if self.trace.chance(0.8):
            self._set_going(producer, producer.end, "process jobs", queue, self.pick(SERVICES), CONSUMER)

    def background_task(self):
        """A trace of its own, which links to a span of its service while that runs, or after it has ended."""
        with self.trace.span("schedule") as scheduler:
            self.trace.now += 200
        self._set_going(scheduler, self.pick((scheduler.start, scheduler.end)), "task", {}, scheduler.resource, 1)

    def _set_going(self, cause, now, name, attributes, service, kind):
        other = Request(self.trace.random, now)
        with other.trace.span(name, attributes, resource=service, kind=kind, links=[cause]) as draft:
            self.pick((other.model_call, other.unanswered_call, other.tool))()
            other.trace.conclude(draft, rate=0.2)
        self.elsewhere += other.trace.drafts + other.elsewhere
