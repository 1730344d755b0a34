"""Calls between executions, calls over links, and calls that nobody answered."""

from collections import defaultdict
from dataclasses import dataclass

from tests.reference.spans.executions import Execution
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
    def client(self):
        """The span that says how the call went: an SDK's outermost client, the span before a proxy, or None."""
        found, below = None, None
        for span in (self.sent, *self.sent.above_here()):
            if span.is_sdk_client or (below and below.is_proxy and not span.is_proxy):
                found = span
            if span.role in ("model", "tool", "agent") and not span.is_proxy:
                break
            below = span
        return found

    @property
    def is_silent(self):
        return self.sent.is_silent and (self.client or self.sent).is_silent

    @property
    def failed(self):
        if not self.receiver:
            return self.sent.failed or (self.client or self.sent).failed
        told = [span.failed for span in (self.client, self.sent) if span and not span.is_silent]
        return told[0] if told else bool(self.receiver.failed_span)

    @property
    def is_by_a_client(self):
        return self.sent.kind in (CLIENT, PRODUCER) or bool(self.client)

    @property
    def timed_by(self):
        """A parent that does more than call goes on for longer than the call."""
        return self.sent if self.is_by_a_client or self.sent.tool else self.receiver.start

    @property
    def tool_above(self):
        return first(outermost_of_its_name(each) for each in (self.sent, *self.sent.above_here()) if each.tool)

    @property
    def tool_span(self):
        enclosing = [each for each in tool_spans(self.caller) if each.encloses(self.timed_by)]
        return self.tool_above or (enclosing[0] if len(enclosing) == 1 else None)

    @property
    def tool(self):
        return self.tool_span.tool if self.tool_span else self.receiver and self.receiver.workflow

    @property
    def dependency(self):
        return None if self.application else self.sent.peer_names[0]

    @property
    def draws_an_edge(self):
        return self.application not in (None, self.caller.application) and not self.caller.start.is_proxy


def outermost_of_its_name(tool):
    """A tool span just inside another of the same name is the same call."""
    nearest = first(each for each in tool.above_here() if each.tool or each.agent)
    return outermost_of_its_name(nearest) if nearest and nearest.tool == tool.tool else tool


def tool_spans(execution):
    return [span for span in execution.spans if span.tool and outermost_of_its_name(span) is span]


def calls_of(executions, spans):
    """The calls that these executions made. `spans` are all, housekeeping included."""
    working = {span for each in executions for span in each.spans}
    calls = [Call(each.start.parent, each, each.application) for each in executions if each.caller]
    for each in executions:
        if not each.start.parent_id and not each.caller:
            producers = [span for span in each.start.links if span.application != each.application and span in working]
            calls += [Call(span, each, each.application, is_link=True) for span in producers]
    reached = defaultdict(set)
    for span in spans:
        sender = span.sent_parent
        if sender and sender.address and (span.is_proxy or span.service != sender.service or span.flags & 0x200):
            reached[sender.address].add(span.application)
    applications = {span.application for span in spans if not span.is_proxy}
    linked = {target for span in spans if not span.parent_id for target in span.links}
    unanswered = [span for span in spans if span in working and _is_unanswered(span, linked)]
    return calls + [Call(span, None, _application_called(span, applications, reached)) for span in unanswered]


def _names_a_peer(span):
    return span.kind in (CLIENT, PRODUCER) and span.peer_names


def _is_unanswered(span, linked):
    if not _names_a_peer(span) or any(map(_names_a_peer, span.below())):
        return False
    beside = span.parent.children if span.parent and span.parent.kind == CLIENT else []
    if span in linked or any(each is each.execution.start for each in (*span.below(), *beside)):
        return False
    return first(each.role for each in (span, *span.above()) if each.role != "other") != "model"


def _application_called(span, applications, reached):
    if span.store:
        return None
    known = [*span.peer_names, *(reached[span.address] if len(reached[span.address]) == 1 else [])]
    return first(name for name in known if name in applications and name != span.execution.application)
