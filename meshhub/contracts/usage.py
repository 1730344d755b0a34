"""Counts the calls under each contract, and those that a broken contract refused.

If the consumer has no records, the usage is unknown, which is not the same as 0.
"""

from collections.abc import Container, Iterable, Mapping, Sequence

import msgspec
from msgspec.structs import replace

from meshhub.analysis.causes import EXAMPLES
from meshhub.common.text import counted
from meshhub.common.times import format_epoch_ms, format_time
from meshhub.contracts.routes import ContractRoutes
from meshhub.engine.engine import Engine
from meshhub.model.causes import ContractEvidence, Example, Refusals
from meshhub.model.declared import Snapshot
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


def find_refusals(
    engine: Engine, edges: Sequence[DeclaredEdge], newest: Mapping[str, Snapshot]
) -> list[ContractEvidence]:
    """The broken contracts that have a refused call, starting with the one that failed the most requests."""
    broken = [edge for edge in edges if edge.problems and edge.usage and edge.usage.failed_calls]
    if not broken:
        return []
    routes = ContractRoutes(edges, engine)
    tools = [
        {"number": number, "application": application, "workflow": workflow, "tool": tool, "producer": edge.to}
        for number, edge in enumerate(broken)
        for application, workflow, tool in sorted(tools_of(edge, routes), key=str)
    ]
    found = []
    for row in engine.dicts("failures/refusals", tools=msgspec.json.encode(tools).decode(), examples=EXAMPLES):
        edge = broken[row.pop("number")]
        examples = {each["execution_id"]: Example(**each) for each in row["examples"]}
        row["examples"], row["since"] = list(examples), format_epoch_ms(row.pop("since_ms"))
        row["producer_version"] = row["producer_version"] or newest[edge.to].version
        refusals = Refusals(consumer=edge.from_, producer=edge.to, contract=edge.contract, **row)
        found.append(ContractEvidence(refusals, list(examples.values())))
    return found
