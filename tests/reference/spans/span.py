"""What one span says about itself, in the GenAI, OpenInference, HTTP, RPC, database and messaging conventions."""

import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

INTERNAL, SERVER, CLIENT, PRODUCER, CONSUMER = range(1, 6)
UNSET, OK, ERROR = range(3)
PAUSES = ("GraphInterrupt", "NodeInterrupt", "ParentCommand", "ApprovalRequired", "CallDeferred")
GRPC_NAMES = (
    *("OK", "CANCELLED", "UNKNOWN", "INVALID_ARGUMENT", "DEADLINE_EXCEEDED", "NOT_FOUND", "ALREADY_EXISTS"),
    *("PERMISSION_DENIED", "RESOURCE_EXHAUSTED", "FAILED_PRECONDITION", "ABORTED", "OUT_OF_RANGE", "UNIMPLEMENTED"),
    *("INTERNAL", "UNAVAILABLE", "DATA_LOSS", "UNAUTHENTICATED"),
)
GRPC_SERVER_ERRORS = ("UNKNOWN", "DEADLINE_EXCEEDED", "UNIMPLEMENTED", "INTERNAL", "UNAVAILABLE", "DATA_LOSS")
ROLES = {
    **dict.fromkeys(("chat", "text_completion", "generate_content", "embeddings", "llm", "embedding"), "model"),
    **dict.fromkeys(("execute_tool", "tool"), "tool"),
    **dict.fromkeys(("invoke_agent", "invoke_workflow", "agent"), "agent"),
    "create_agent": "other",
}
FIGURES = {
    "input": ("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt"),
    "output": ("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion"),
    "total": ("gen_ai.usage.total_tokens", "llm.token_count.total"),
    "cache_read": (
        "gen_ai.usage.cache_read.input_tokens",
        "gen_ai.usage.cache_read_input_tokens",
        "llm.token_count.prompt_details.cache_read",
    ),
    "cache_write": (
        "gen_ai.usage.cache_creation.input_tokens",
        "gen_ai.usage.cache_write.input_tokens",
        "gen_ai.usage.cache_write_input_tokens",
        "llm.token_count.prompt_details.cache_write",
    ),
    "cost": ("gen_ai.usage.cost", "operation.cost", "llm.cost.total", "gen_ai.cost.total_cost"),
}


def first(values):
    """The first value that is not None, or None."""
    return next((value for value in values if value is not None), None)


@dataclass(eq=False)
class Span:
    trace: str
    id: str
    parent_id: str | None
    name: str
    kind: int
    flags: int
    start: int  # nanoseconds, as is `end`
    end: int
    status: int
    status_message: str | None
    attributes: dict
    exception: dict
    link_ids: list
    scope: str | None
    resource: dict

    # These are filled in as the forest is put together.
    application: str = ""
    is_proxy: bool = False
    sent_parent: "Span | None" = field(default=None, repr=False)  # before any span is moved
    parent: "Span | None" = field(default=None, repr=False)
    children: list = field(default_factory=list, repr=False)
    links: list = field(default_factory=list, repr=False)
    execution: object = field(default=None, repr=False)

    def get(self, *keys):
        return first(self.attributes.get(key) for key in keys)

    def above(self):
        """The spans above this one, in any service, nearest first."""
        return [self.parent, *self.parent.above()] if self.parent else []

    def below(self):
        return [each for child in self.children for each in (child, *child.below())]

    def above_here(self):
        """The spans above this one in its own execution, nearest first."""
        return [each for each in self.above() if each.execution is self.execution]

    def below_here(self):
        return [each for each in self.below() if each.execution is self.execution]

    def encloses(self, other):
        return self.start <= other.start and other.end <= self.end

    def overlaps(self, other):
        return self.start < other.end and other.start < self.end

    @property
    def age(self):
        return self.start, self.trace, self.id

    @property
    def service(self):
        return self.resource.get("service.namespace"), self.resource.get("service.name", "unknown_service")

    @property
    def figures(self):
        """The token counts and the cost that it states."""
        stated = {name: self.get(*keys) for name, keys in FIGURES.items()}
        return {name: value for name, value in stated.items() if value is not None}

    @property
    def has_usage(self):
        return any(count for name, count in self.figures.items() if name != "cost")

    @property
    def model(self):
        return self.get("gen_ai.response.model", "gen_ai.request.model", "llm.model_name", "embedding.model_name")

    @property
    def role(self):
        keys = ("gen_ai.operation.name", "openinference.span.kind", "traceloop.span.kind")
        stated = first(ROLES.get(str(self.get(key)).lower()) for key in keys)
        return stated or ("model" if self.model and self.has_usage else None)

    @property
    def tool(self):
        return (self.get("gen_ai.tool.name", "tool.name") or self.name) if self.role == "tool" else None

    @property
    def agent(self):
        return (self.get("gen_ai.agent.name", "agent.name") or self.name) if self.role == "agent" else None

    @property
    def http_method(self):
        return self.get("http.request.method", "http.method")

    @property
    def http_status(self):
        as_a_type = self.get("error.type") if str(self.get("error.type")).isdigit() else 0
        return int(self.get("http.response.status_code", "http.status_code") or as_a_type)

    @property
    def url(self):
        return urlsplit(self.get("url.full", "http.url") or "")

    @property
    def address(self):
        """The host and port that it called, or None."""
        host = self.get("server.address", "net.peer.name") or self.url.hostname
        return host and (host, self.get("server.port", "net.peer.port") or self.url.port)

    @property
    def store(self):
        """The database or queue that it names, or None."""
        database = self.get("db.namespace", "db.name", "db.system.name", "db.system")
        return database or self.get("messaging.destination.name", "messaging.system")

    @property
    def peer_names(self):
        """All that it calls its peer, the best name first."""
        names = self.get("peer.service"), self.store, self.get("rpc.service"), self.address and self.address[0]
        return [name for name in names if name]

    @property
    def mcp_method(self):
        return self.get("mcp.method.name")

    @property
    def is_sdk_client(self):
        return self.name.startswith("a2a.client.") or bool(self.mcp_method and self.kind == CLIENT)

    @property
    def grpc_error(self):
        code = int(self.get("rpc.grpc.status_code") or 0)
        return GRPC_NAMES[code] if code else None

    @property
    def error_type(self):
        for stated in (self.get("error.type"), self.exception.get("exception.type")):
            name = re.sub(r"^<class '(.*)'>$", r"\1", str(stated or "")).split(".")[-1]
            if name and name != "_OTHER" and not name.lstrip("-").isdigit():
                return name
        return None

    @property
    def message(self):
        return (self.status_message or self.exception.get("exception.message")) if self.failed else None

    @property
    def failed(self):
        if self.error_type in PAUSES or self.name.startswith("a2a.server.events."):
            return False
        if self.status != UNSET:
            return self.status == ERROR
        # A client counts every gRPC code but OK as an error, and a server only those that are its own fault.
        by_grpc = self.grpc_error in GRPC_SERVER_ERRORS if self.kind == SERVER else bool(self.grpc_error)
        has_5xx = self.get("http.response.status_code", "http.status_code") and self.http_status >= 500
        return self.get("error") in (True, "true") or has_5xx or by_grpc

    @property
    def is_silent(self):
        """Whether it says neither that it failed nor that it did not."""
        # A pause is no outcome, and A2A's server marks every function that returns as OK.
        says_ok = self.status == OK and not self.name.startswith("a2a.server.")
        return not (self.failed or says_ok)
