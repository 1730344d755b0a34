"""Which spans start an execution, which execution every other span belongs to, and what is only housekeeping."""

import re
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from tests.reference.spans.span import SERVER, Span, first

REMOTE_PARENT = 0x200
MCP_WORK = ("tools/call", "resources/read", "prompts/get")
HEALTH_PATHS = ("/health", "/healthz", "/livez", "/readyz", "/ping", "/metrics")
AGENT_CARDS = ("/.well-known/agent-card.json", "/.well-known/agent.json")
ID_IN_A_PATH = re.compile(r"(?<=/)(\d+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=/|$)")


@dataclass(eq=False)
class Execution:
    start: Span
    spans: list = field(default_factory=list, repr=False)  # oldest first

    @property
    def id(self):
        return f"{self.start.trace}:{self.start.id}"

    @property
    def application(self):
        return self.start.application

    @property
    def caller(self):
        return self.start.parent and self.start.parent.execution

    def with_receivers(self):
        """This execution and all that are below it."""
        return [self, *(each.execution for each in self.start.below() if each is each.execution.start)]

    def outermost(self, test):
        """Of the spans that pass the test, the least deep and then the oldest, or None."""
        return min(filter(test, self.spans), key=lambda span: len(span.above()), default=None)

    @property
    def failed_span(self):
        """The outermost failed span of those that decide whether the execution failed, or None."""
        named = [span for span in self.spans if _is_named_agent(span)]
        last_agent = max(named, key=lambda span: (-len(span.above()), span.end), default=None)

        def decides(span):
            is_on_top = not any(map(_is_named_agent, (span, *span.above_here())))
            serves_the_caller = is_on_top and not any(it.tool or it.is_sdk_client for it in span.above_here())
            return (
                span in (self.start, last_agent)
                or (span.agent and is_on_top)
                or (_is_handler(span) and serves_the_caller)
            )

        failed = [span for span in self.spans if span.failed and decides(span)]
        return min(failed, key=lambda span: (len(span.above()), -span.end), default=None)

    @property
    def workflow(self):
        for key in ("agboss.workflow.name", "gen_ai.workflow.name"):
            if stating := self.outermost(lambda span, key=key: span.get(key) not in (None, "Agent workflow")):
                return stating.get(key)
        if agent := self.outermost(_is_named_agent):
            return agent.agent
        if self.start.http_method and self.start.get("http.route"):
            return f"{self.start.http_method} {self.start.get('http.route')}"
        return ID_IN_A_PATH.sub("{id}", self.start.name)

    def inherited(self, *keys):
        """A value of its starting span, else of its earliest span with one, else of its resource or its caller."""
        own = [span.get(*keys) for span in (self.start, *self.spans)] + [self.start.resource.get(key) for key in keys]
        return first(own) or (self.caller and self.caller.inherited(*keys))

    @property
    def tenant(self):
        return self.inherited("tenant.id", "agboss.tenant.id") or "default"

    @property
    def thread(self):
        return self.inherited("session.id", "gen_ai.conversation.id")

    @property
    def user(self):
        return self.inherited("user.id", "enduser.id")


def _is_named_agent(span):
    return span.agent not in (None, "Agent workflow")


def _is_handler(span):
    """Whether it is the span in which a server of MCP or A2A handles a method."""
    return (span.mcp_method and span.kind == SERVER) or fnmatchcase(span.name, "a2a.*RequestHandler*.on_*")


def chores_of(spans):
    """The topmost span of each piece of housekeeping."""

    def seems_a_chore(span):
        return is_probe(span) or span.mcp_method not in (None, *MCP_WORK)

    def is_work(span):
        return (
            span.role == "model" or span.has_usage or span.mcp_method in MCP_WORK or span.name.startswith("a2a.client.")
        )

    tops = [span for span in spans if seems_a_chore(span) and not any(map(seems_a_chore, span.above()))]
    return [span for span in tops if not any(map(is_work, (span, *span.below())))]


def is_probe(span):
    """Whether the span serves or makes a health check, or a request for an agent card."""
    path = span.get("http.route", "url.path", "http.target") or span.url.path
    is_get = span.http_method == "GET" and path in (*HEALTH_PATHS, *AGENT_CARDS)
    return is_get or span.get("rpc.service") == "grpc.health.v1.Health"


def executions_of(spans):
    """Puts the spans, which come oldest first, into executions."""
    for span in spans:
        _hang_under_a_running_link(span)
    starts = {span for span in spans if _starts_one(span)}
    for span in sorted(spans, key=lambda span: (span.start, -span.end, span.id)):
        if not span.parent and span not in starts:
            _adopt(span, starts)
    for span in spans:
        if span in starts and span.mcp_method and span.parent and span.parent.is_sdk_client:
            _take_in_the_http_request(span, starts)
    for span in spans:
        _cut_if_on_a_cycle(span, starts)
    found = {span: Execution(span) for span in spans if span in starts}
    for span in spans:
        span.execution = next(found[each] for each in (span, *span.above()) if each in found)
        span.execution.spans.append(span)
        if span.parent:
            span.parent.children.append(span)
    return list(found.values())


def _hang_under_a_running_link(span):
    if not span.parent_id and not span.parent:
        running = (each for each in span.links if each.service == span.service and each.start <= span.start <= each.end)
        span.parent = first(running)


def _cut_if_on_a_cycle(span, starts):
    """The oldest span on a cycle is asked first, and so becomes the top."""
    seen, above = [], span.parent
    while above and above not in seen:
        seen.append(above)
        above = above.parent
    if span in seen:
        span.parent = None
        starts.add(span)


def _starts_one(span):
    if span.is_proxy and span.parent:
        return False
    if span.flags & REMOTE_PARENT:
        return True
    if span.parent:
        return span.parent.service != span.service
    return not span.parent_id or bool(span.kind == SERVER and span.http_method)


def _adopt(orphan, starts):
    """Wider orphans are asked first, so a narrower one can join the execution that a wider one started."""
    homes = [
        start
        for start in starts
        if (start.trace, start.service) == (orphan.trace, orphan.service) and start.encloses(orphan)
    ]
    if len(homes) == 1:
        orphan.parent = homes[0]
    else:
        starts.add(orphan)


def _take_in_the_http_request(handler, starts):
    """An MCP server's own span and the HTTP request that carried the method are one execution."""
    for start in list(starts):
        senders = (start.parent, start.parent not in starts and start.parent and start.parent.parent)
        if (
            handler.parent in senders
            and start.service == handler.service
            and start.http_method
            and start.kind == SERVER
        ):
            starts.remove(start)
            start.parent = handler
