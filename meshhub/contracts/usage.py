"""Counts the calls under each contract. If the consumer has no records the usage is unknown, which is not 0."""

from collections.abc import Container, Iterable

from msgspec.structs import replace

from meshhub.common.text import counted
from meshhub.common.times import format_time
from meshhub.contracts.routes import ContractRoutes
from meshhub.engine.engine import Engine
from meshhub.model.federation import DeclaredEdge
from meshhub.model.observed import Usage


def with_usage(
    edges: Iterable[DeclaredEdge], engine: Engine, recorded: Container[str], beside: Iterable[DeclaredEdge] = ()
) -> list[DeclaredEdge]:
    """Returns `edges` with their usage filled in.

    `recorded` holds the applications that have records. `beside` holds further contracts that a call may belong to.
    """
    edges = list(edges)
    if not any(edge.from_ in recorded for edge in edges):
        return [replace(edge, usage=Usage(is_known=False)) for edge in edges]
    by_tool = {row[:3]: row[3:] for row in engine.tuples("drift/tool_usage")}
    routes = ContractRoutes([*edges, *beside], engine)

    def usage(edge: DeclaredEdge) -> Usage:
        if edge.from_ not in recorded or routes.is_in_doubt(edge):
            return Usage(is_known=False)
        seen = [by_tool[tool] for tool in tools_of(edge, routes) if tool in by_tool]
        if not seen:
            return Usage(is_known=True, calls=0, failed_calls=0)
        calls, failed_calls, last_seen = zip(*seen, strict=True)
        return Usage(True, sum(calls), sum(failed_calls), format_time(max(last_seen)))

    return [replace(edge, usage=usage(edge)) for edge in edges]


def tools_of(edge: DeclaredEdge, routes: ContractRoutes) -> set[tuple[str, str, str | None]]:
    """The application, workflow and tool of each way in which a contract is called."""
    unlisted = {(route.from_, route.workflow, route.tool) for route in routes.unlisted(edge)}
    return unlisted | {(edge.from_, use.workflow, use.tool) for use in edge.used_by}


def usage_counts(usage: Usage | None) -> str:
    if not (usage and usage.is_known):
        return "usage unknown"
    return f"{counted(usage.calls or 0, 'call')}, {usage.failed_calls or 0} failed"


def usage_words(usage: Usage | None) -> str:
    """Describes the usage in words, with the time of the last call."""
    if usage and usage.is_known:
        return f"{usage_counts(usage)}, last seen {usage.last_seen_at}" if usage.calls else "no calls in the records"
    return usage_counts(usage)
