"""Calls between executions, calls over links, calls that nobody answered, and the edges that they make."""

from collections import defaultdict
from dataclasses import dataclass

from tests.reference.spans.executions import MCP_WORK, Execution, is_probe
from tests.reference.spans.span import CLIENT, PRODUCER, Span, first


@dataclass(eq=False)
class Call:
    sent: Span  # the receiver's parent, the span that it links to, or the span that nobody answered
    receiver: Execution | None = None
    application: str | None = None  # None for a dependency
    is_link: bool = False

    @property
    def caller(self):
        return self.sent.execution

    @property
    def span(self):
        """The span that decides whether the call failed. In MCP and A2A that is the SDK's, above the HTTP span."""
        upwards = [self.sent, *self.sent.above_here()]
        of_a2a = [each for each in upwards if each.name.startswith("a2a.client.")]
        of_mcp = [each for each in upwards[:2] if each.mcp_method and each.kind == CLIENT]
        return first([*reversed(of_a2a), *of_mcp, self.sent])

    @property
    def failed(self):
        return bool(self.span.failed or (self.span.is_silent and self.receiver and self.receiver.failed_span))

    @property
    def tool_span(self):
        if above := [each for each in (self.sent, *self.sent.above_here()) if each.tool]:
            return outermost_of_its_name(above[0])
        enclosing = [each for each in tool_spans(self.caller) if each.encloses(self.sent)]
        return enclosing[0] if len(enclosing) == 1 else None

    @property
    def tool(self):
        return self.tool_span.tool if self.tool_span else self.receiver and self.receiver.workflow

    @property
    def dependency(self):
        return None if self.application else self.sent.peer_names[0]


def outermost_of_its_name(tool):
    """A tool span inside another of the same name is the same call."""
    return [each for each in (tool, *tool.above_here()) if each.tool == tool.tool][-1]


def tool_spans(execution):
    return [span for span in execution.spans if span.tool and outermost_of_its_name(span) is span]


def calls_of(executions):
    """The calls that these executions made, housekeeping included."""
    calls = [Call(each.start.parent, each, each.application) for each in executions if each.caller]
    for each in executions:
        if not each.start.parent_id and not each.caller:
            producers = [span for span in each.start.links if span.application != each.application]
            calls += [Call(span, each, each.application, is_link=True) for span in producers]
    reached = defaultdict(set)
    for call in calls:
        if call.sent.address and not call.is_link:
            reached[call.sent.address].add(call.application)
    applications = {each.application for each in executions}
    spans = [span for each in executions for span in each.spans]
    linked = {target for span in spans for target in span.links}
    unanswered = [span for span in spans if _is_unanswered(span, linked)]
    return calls + [Call(span, None, _application_called(span, applications, reached)) for span in unanswered]


def _names_a_peer(span):
    return span.kind in (CLIENT, PRODUCER) and span.peer_names


def _is_unanswered(span, linked):
    if not _names_a_peer(span) or any(map(_names_a_peer, span.below())):
        return False
    beside = span.parent.children if span.parent and span.parent.kind == CLIENT else []
    if span in linked or any(each is each.execution.start for each in (*span.below(), *beside) if each is not span):
        return False
    upwards = [span, *span.above_here()]
    if is_probe(span) or any(each.mcp_method not in (None, *MCP_WORK) for each in upwards):
        return False
    return first(each.role for each in upwards) != "model"


def _application_called(span, applications, reached):
    if span.store:
        return None
    known = [*span.peer_names, *(reached[span.address] if len(reached[span.address]) == 1 else [])]
    return first(name for name in known if name in applications and name != span.application)


def crossings(calls, proxies):
    """The calls that draw an edge, each as the call that left the caller and the call that reached the receiver."""

    def arrivals(call):
        if call.application not in proxies:
            return [call]
        return [last for onward in calls if onward.caller is call.receiver for last in arrivals(onward)]

    return [
        (call, last)
        for call in calls
        if call.caller.application not in proxies
        for last in arrivals(call)
        if last.application not in (None, call.caller.application)
    ]
