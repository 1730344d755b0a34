"""Ties each broken contract to the calls that were refused under it."""

from collections.abc import Mapping, Sequence

import msgspec

from meshhub.analysis.causes import EXAMPLES
from meshhub.common.times import format_epoch_ms
from meshhub.contracts.routes import ContractRoutes
from meshhub.contracts.usage import tools_of
from meshhub.engine.engine import Engine
from meshhub.model.causes import ContractEvidence, Example, Refusals
from meshhub.model.declared import Snapshot
from meshhub.model.federation import DeclaredEdge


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
