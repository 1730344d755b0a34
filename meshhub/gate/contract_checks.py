"""A finding for every declared contract. With candidates, only a problem that they bring fails."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from meshhub.analysis.federation import check_contracts
from meshhub.analysis.problem_changes import problem_changes
from meshhub.analysis.usage import with_usage
from meshhub.dataset import Dataset
from meshhub.gate import findings
from meshhub.gate.findings import Finding, Status
from meshhub.model.declared import CHECKED_KINDS, Snapshot
from meshhub.model.federation import Affected, DeclaredEdge, Pairing, Problem


class Deployment:
    """The mesh with each candidate in the place of its application's snapshots, whatever their versions."""

    def __init__(self, dataset: Dataset, candidates: Sequence[Snapshot]) -> None:
        self._dataset = dataset
        self.candidates = candidates
        self.newest = {**dataset.newest, **{each.name: each for each in candidates}}
        self.contracts = check_contracts(self.newest) if candidates else dataset.contracts
        self.changes = problem_changes(dataset.contracts, self.contracts, self.newest)

    def findings(self) -> Iterator[Finding]:
        new = {id(found.problem) for found in self.changes.new}
        pairings = self.contracts.pairings
        for pairing, edge in zip(pairings, self._with_usage(pairings), strict=True):
            for problem in pairing.problems:
                yield _of_problem("existing" if self.candidates and id(problem) not in new else "failed", problem, edge)
            if not pairing.problems:
                yield self._without_problem(pairing, edge)
        fixed = self.changes.fixed
        for found, edge in zip(fixed, self._with_usage([each.pairing for each in fixed]), strict=True):
            yield _of_problem("fixed", found.problem, edge)
        for candidate in self.candidates:
            for status, message in self._doubts_about(candidate):
                yield Finding(status, findings.CANDIDATE, message, candidate.name, file=candidate.file)

    def _with_usage(self, pairings: Sequence[Pairing]) -> list[DeclaredEdge]:
        return with_usage((each.edge for each in pairings), self._dataset.engine, self._dataset.records)

    def _without_problem(self, pairing: Pairing, edge: DeclaredEdge) -> Finding:
        status: Status = "passed" if pairing.is_checked else "unchecked"
        if pairing.is_checked:
            code, message = findings.CONTRACT, "compatible"
        elif edge.is_dangling:
            code, message = findings.DANGLING_CONTRACT, "producer not among the inputs"
        elif edge.kind in CHECKED_KINDS:
            code, message = findings.UNCHECKED_CONTRACT, "the producer's snapshot has no readable contracts"
        else:
            code, message = findings.UNCHECKED_CONTRACT, f"a contract of kind {edge.kind} cannot be compared"
        producer = f"{edge.to} › {pairing.imported.tool or edge.target}"
        return _of_contract(status, code, message, edge, producer, self.newest[edge.from_].file)

    def _doubts_about(self, candidate: Snapshot) -> Iterator[tuple[Status, str]]:
        """The ways in which a candidate could pass without having been tested."""
        name, replaced = candidate.name, self._dataset.newest.get(candidate.name)
        if replaced and replaced.contracts and not candidate.contracts:
            yield "failed", f"the candidate has no readable contracts, and {replaced.file}, which it replaces, has"
            return
        own = [each for each in self.contracts.pairings if each.is_checked and name in (each.edge.from_, each.edge.to)]
        if not own and not any(found.pairing.edge.from_ == name for found in self.changes.fixed):
            yield "unchecked", "no contract that could be checked involves the candidate"
        if replaced and replaced == replace(candidate, file=replaced.file) and any(each.problems for each in own):
            yield (
                "unchecked",
                f"{replaced.file} is the same snapshot, so the candidate's problems all count as existing",
            )


def _of_problem(status: Status, problem: Problem, edge: DeclaredEdge) -> Finding:
    return _of_contract(status, problem.code, problem.message, edge, problem.producer, problem.file)


def _of_contract(status: Status, code: str, message: str, edge: DeclaredEdge, producer: str, file: str) -> Finding:
    blast_radius = [Affected(edge.from_, use.workflow, use.tool) for use in edge.used_by]
    consumer = f"{edge.from_} › {edge.contract}"
    return Finding(status, code, message, edge.from_, edge.contract, consumer, producer, file, blast_radius, edge.usage)
