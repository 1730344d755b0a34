"""Finds who calls a published tool or agent. Nobody declares that, so it is taken from the traces and the records."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from meshhub.common.times import format_time
from meshhub.engine.engine import Engine
from meshhub.model.drift import UnlistedTool
from meshhub.model.interfaces import Caller, Interface, InterfaceUsage


class _Received(NamedTuple):
    """A row of `facts.received_calls`. That SQL file explains the three fields that may name the tool."""

    caller: str | None
    workflow: str | None
    served_tool: str | None
    caller_tool: str | None
    first_tool: str | None
    is_for_no_tool: bool
    calls: int
    first_seen_at: datetime
    last_seen_at: datetime

    def tools(self, listed: Container[str]) -> set[str]:
        """The tools that these calls name. A name that is not certain counts only if the server lists it."""
        if self.served_tool or self.is_for_no_tool:
            return {self.served_tool} if self.served_tool else set()
        return {name for name in (self.caller_tool, self.first_tool) if name and name in listed}


class ReceivedCalls:
    """The calls that each application received.

    `is_complete` says that none is missing, for example through sampling. Only then can a tool be called unused.
    """

    def __init__(self, engine: Engine, *, is_complete: bool) -> None:
        self._is_complete = is_complete
        self._by_application: defaultdict[str, list[_Received]] = defaultdict(list)
        for application, *row in engine.tuples("drift/received_calls"):
            self._by_application[application].append(_Received(*row))

    def has_any(self, application: str) -> bool:
        return bool(self._by_application[application])

    def usage(self, interface: Interface, offer: str | None) -> InterfaceUsage:
        """Who calls the tool or skill `offer`. A call does not name a skill, so a skill gets its agent's usage."""
        received = self._by_application[interface.name]
        if interface.card or offer is None:
            return InterfaceUsage(callers=_callers(received), untraced_calls=_untraced(received))
        listed = interface.offers
        own = [each for each in received if offer in each.tools(listed)]
        nameless = [each for each in received if not (each.tools(listed) or each.is_for_no_tool)]
        calls = [each for each in received if each.caller or each.tools(listed)]
        unused_for_ms = None
        if self._is_complete and calls and not (own or nameless):
            period = max(each.last_seen_at for each in calls) - min(each.first_seen_at for each in calls)
            unused_for_ms = period // timedelta(milliseconds=1)
        return InterfaceUsage(
            callers=_callers(own),
            untraced_calls=_untraced(own),
            possible_callers=_callers(nameless) or None,
            unused_for_ms=unused_for_ms,
        )

    def unlisted_tools(self, deployed: Sequence[Interface], exact_callers: Container[str]) -> Iterator[UnlistedTool]:
        """The tools that were called and are in none of one application's deployed lists.

        `exact_callers` are the applications whose own name for a tool is known to be the server's.
        """
        if any(each.is_partial for each in deployed):
            return
        application, listed = deployed[0].name, {name for each in deployed for name in each.offers}
        by_tool = defaultdict(list)
        for each in self._by_application[application]:
            is_exact = each.caller is not None and each.caller in exact_callers and not each.tools(listed)
            tool = each.served_tool or (each.caller_tool if is_exact else None)
            if tool and tool not in listed:
                by_tool[tool].append(each)
        for tool, own in sorted(by_tool.items()):
            last_seen_at = format_time(max(each.last_seen_at for each in own))
            yield UnlistedTool(application, tool, sum(each.calls for each in own), last_seen_at, _callers(own))


def _callers(received: Iterable[_Received]) -> list[Caller]:
    """Sums the calls by caller, with the busiest caller first."""
    by_caller = defaultdict(list)
    for each in received:
        if each.caller is not None:
            by_caller[each.caller].append(each)
    callers = (
        Caller(
            application=name,
            workflows=sorted({each.workflow for each in own if each.workflow}),
            calls=sum(each.calls for each in own),
            last_seen_at=format_time(max(each.last_seen_at for each in own)),
        )
        for name, own in by_caller.items()
    )
    return sorted(callers, key=lambda each: (-each.calls, each.application))


def _untraced(received: Iterable[_Received]) -> int | None:
    return sum(each.calls for each in received if each.caller is None) or None
