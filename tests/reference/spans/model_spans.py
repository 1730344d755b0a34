"""Made-up model calls, reported in all the ways that count a token twice or not at all."""

# The nesting of the `with` statements is that of the spans.
# ruff: noqa: SIM117

from tests.reference.spans.span import CLIENT, SERVER

MODELS = ("house-flat", "house-dated", "house-new", "house-unknown")
GATEWAY, PROXY = {"service.name": "gateway"}, {"service.name": "proxy"}


def usage(trace):
    """Usage whose cached tokens are inside the input or not, with or without a total that tells which."""
    draw = trace.random.randint
    used = {"input_tokens": draw(100, 9000), "output_tokens": draw(1, 900)}
    whole = sum(used.values())
    if trace.chance(0.3):
        used["cache_read.input_tokens"] = draw(1, 50) if trace.chance(0.6) else draw(9001, 20000)
    if trace.chance(0.15):
        used[trace.random.choice(("cache_creation.input_tokens", "cache_write.input_tokens"))] = draw(1, 40)
    if trace.chance(0.4):
        used["total_tokens"] = trace.random.choice((whole, sum(used.values()), sum(used.values()) + draw(100, 500)))
    if trace.chance(0.3):
        used["cost"] = draw(0, 40) / 1000
    return {f"gen_ai.usage.{name}": figure for name, figure in used.items()}


class ModelSpans:
    """The reports of one call to a model."""

    def __init__(self, trace):
        self.trace = trace
        self.chat = {"gen_ai.operation.name": "chat", "gen_ai.request.model": trace.random.choice(MODELS)}
        self.used = usage(trace)
        self.response_id = {"gen_ai.response.id": f"response-{trace.random.getrandbits(32)}"}

    def write(self):
        ways = [self.plain] * 3 + [self.wrapped, self.twins, self.through_a_gateway] * 2
        self.trace.random.choice([*ways, self.retried, self.with_no_usage, self.in_unknown_keys, self.crowded])()

    def report(self):
        """All that is known of the call, or less: some reports lack its cost or its response id."""
        said = self.chat | self.used | (self.response_id if self.trace.chance(0.5) else {})
        return {key: value for key, value in said.items() if not key.endswith(".cost") or self.trace.chance(0.6)}

    def plain(self):
        said = self.report()
        if self.trace.chance(0.1):
            del said["gen_ai.operation.name"]
        with self.trace.span("chat", said) as draft:
            if self.trace.chance(0.2):
                with self.trace.span("POST", {"server.address": "models.example"}, kind=CLIENT):
                    pass
            if self.trace.chance(0.05):
                self.trace.fail(draft)

    def failed(self):
        with self.trace.span("chat", self.chat) as draft:
            self.trace.fail(draft)

    def retried(self):
        self.failed()
        if self.trace.chance(0.7):
            self.plain()

    def with_no_usage(self):
        zeros = {"gen_ai.usage.input_tokens": 0, "gen_ai.usage.output_tokens": 0}
        with self.trace.span("chat", self.chat | (zeros if self.trace.chance(0.5) else {})):
            pass

    def wrapped(self):
        with self.trace.span("generate", self.report(), scope="framework"):
            if self.trace.chance(0.3):
                self.failed()
            said = self.report()
            if self.trace.chance(0.4):
                said = {key: value for key, value in said.items() if "cache" not in key and "total" not in key}
            with self.trace.span("chat", said, scope="client"):
                pass
            if self.trace.chance(0.2):
                with self.trace.span("chat", self.chat | usage(self.trace), scope="client"):
                    pass

    def twins(self):
        with self.trace.span("chat", self.report(), scope="framework") as draft:
            self.trace.now += 200
        self.trace.now = draft.start - 40
        with self.trace.span("request"):
            with self.trace.span(
                "chat", self.report(), scope=self.trace.random.choice(("client", "client", "framework"))
            ):
                self.trace.now = max(self.trace.now, draft.end - 20)

    def crowded(self):
        """Calls with equal counts, each overlapping the next, of which each of two scopes reports only some."""
        for _ in range(self.trace.random.randint(2, 5)):
            scope, other_scope = self.trace.random.sample(("framework", "client"), 2)
            with self.trace.span("chat", self.chat | self.used, scope=scope) as draft:
                self.trace.now += 1000
            if self.trace.chance(0.4):
                self.trace.beside(draft, "chat", self.chat | self.used, scope=other_scope)
            self.trace.now = draft.end - 200
        self.trace.now += 300

    def through_a_gateway(self):
        trace = self.trace
        if trace.chance(0.6):
            with trace.span("chat", self.report() if trace.chance(0.7) else self.chat):
                self._ask_the_gateway()
        else:
            trace.beside(self._ask_the_gateway(), "chat", self.report())

    def _ask_the_gateway(self):
        trace, post = self.trace, {"http.request.method": "POST"}
        with trace.span("POST", post, kind=CLIENT) as request:
            if trace.chance(0.3):
                with trace.span("ingress", post, resource=PROXY, kind=SERVER), trace.span("egress", post, kind=CLIENT):
                    self._serve_in_the_gateway()
            else:
                self._serve_in_the_gateway()
        return request

    def _serve_in_the_gateway(self):
        said = self.report() if self.trace.chance(0.85) else self.chat | usage(self.trace)
        if self.trace.chance(0.3):
            said["gen_ai.usage.cost"] = 0.05  # its own price, which no caller states
        with self.trace.span("POST /chat", resource=GATEWAY, kind=SERVER, scope="gateway"):
            with self.trace.span("chat", said, scope="gateway"):
                self.trace.now += 200

    def in_unknown_keys(self):
        said = self.trace.random.choice(
            (
                {"gen_ai.request.model": self.chat["gen_ai.request.model"]},
                {"gen_ai.request.model": "house-flat", "gen_ai.operation.name": "create_agent"},
                {"house.usage.in_tokens": 30},
                {"house.token_count": 30},
                {"house.max_tokens": 30},
            )
        )
        with self.trace.span("ask", said) as draft:
            if self.trace.chance(0.2):
                self.plain()
            self.trace.conclude(draft)
