"""The declared contracts for a report, worst first, each with its verdict and its usage."""

from collections import Counter
from typing import NamedTuple

from meshhub.dataset import Dataset
from meshhub.model.causes import ContractEvidence
from meshhub.model.federation import DeclaredEdge, Pairing
from meshhub.model.observed import Usage
from meshhub.report.links import anchor


class Contract(NamedTuple):
    """`evidence` is there for a broken contract under which calls were refused."""

    anchor: str
    edge: DeclaredEdge
    pairing: Pairing
    evidence: ContractEvidence | None

    @property
    def state(self) -> str:
        return "broken" if self.pairing.problems else "compatible" if self.pairing.is_checked else "not checked"


def contracts_of(dataset: Dataset) -> list[Contract]:
    """Sorts the broken contracts first, the most used of them on top, and then those that could not be checked."""
    taken: Counter[str] = Counter()
    contracts = []
    refused = {(each.refusals.consumer, each.refusals.contract): each for each in dataset.contract_evidence}
    for edge, pairing in zip(dataset.declared_edges, dataset.contracts.pairings, strict=True):
        evidence = refused.get((edge.from_, edge.contract)) if pairing.problems else None
        name = anchor("contract", edge.from_, edge.contract)
        taken[name] += 1  # a snapshot may give two imports one name
        contracts.append(Contract(name if taken[name] == 1 else f"{name}.{taken[name]}", edge, pairing, evidence))
    return sorted(contracts, key=_worst_first)


def _worst_first(contract: Contract) -> tuple[object, ...]:
    edge = contract.edge
    usage = edge.usage if edge.usage and edge.problems else Usage(is_known=True)
    # A contract of unknown usage may be in use, so it sorts before one that is known to be unused.
    is_idle = usage.is_known and not usage.calls
    by_use = -(usage.failed_calls or 0), is_idle, -(usage.calls or 0)
    return not edge.problems, *by_use, contract.state == "compatible", edge.from_, edge.contract
