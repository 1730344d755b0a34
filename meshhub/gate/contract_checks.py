"""Gives a finding for every declared contract. If there are candidates, only the problems that they introduce fail."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from msgspec import UNSET
from msgspec.structs import replace

from meshhub.contracts.problem_changes import Found, by_place, refuses_more
from meshhub.contracts.usage import with_usage
from meshhub.dataset import Dataset
from meshhub.gate import findings
from meshhub.gate.acceptances import Judged
from meshhub.gate.deployment import Deployment, Lineup
from meshhub.gate.findings import STATUSES, Finding, Status
from meshhub.model.declared import CHECKED_KINDS
from meshhub.model.federation import Affected, ContractCheck, DeclaredEdge, Pairing, Problem, UncheckedSchema
from meshhub.model.inputs import Described

_SETTLED = ("passed", "fixed")


def contract_findings(dataset: Dataset, deployment: Deployment) -> list[Judged]:
    """A finding that occurs with several running versions is reported once, with its worst status."""
    same: defaultdict[Any, list[Judged]] = defaultdict(list)
    for lineup in deployment.lineups:
        seen: Counter[Any] = Counter()  # a snapshot may give two imports one name
        for edge, (finding, messages) in _of_lineup(lineup, dataset):
            if deployment.concerns(edge):
                ends = filter(None, (lineup.consumers.get(edge.from_), lineup.producers.get(edge.to)))
                versions = [Described(e.name, e.version, e.file) for e in ends if e.name in deployment.rolled_back]
                key = (finding.subject, finding.code, finding.message, finding.status == "fixed")
                seen[key] += 1
                same[key, seen[key]].append(Judged(replace(finding, versions=versions), messages))
    merged = list(map(_worst, same.values()))
    amiss = {each.subject for each, _ in merged if each.status not in _SETTLED and len(deployment.lineups) > 1}
    return [each for each in merged if each.finding.status != "passed" or each.finding.subject not in amiss]


def _worst(group: list[Judged]) -> Judged:
    finding, messages = min(group, key=lambda each: STATUSES.index(each.finding.status))
    versions = (version for each, _ in group if each.status == finding.status for version in each.versions or ())
    return Judged(replace(finding, versions=list(dict.fromkeys(versions)) or None), messages)


def _of_lineup(lineup: Lineup, dataset: Dataset) -> Iterator[tuple[DeclaredEdge, Judged]]:
    def with_calls(check: ContractCheck) -> Iterator[tuple[Pairing, DeclaredEdge]]:
        return zip(check.pairings, with_usage(check.edges, dataset.engine, dataset.records), strict=True)

    new, has_candidates = {id(found.problem) for found in lineup.changes.new}, lineup.after is not lineup.before
    earlier = by_place(lineup.before) if has_candidates else {}
    for pairing, edge in with_calls(lineup.after):
        for problem, grounds in zip(pairing.problems, pairing.grounds, strict=True):
            found = Found(pairing, problem, grounds)
            status: Status = "existing" if has_candidates and id(problem) not in new else "failed"
            finding, there_before = _of_problem(status, problem, edge), earlier.get(found.place, [])
            if status == "failed" and there_before:
                finding = _with_what_is_new(finding, there_before[0], found)
            yield edge, Judged(finding, _accepted_under(found, there_before))
        for each in pairing.unchecked:
            yield edge, Judged(_of_payload("unchecked", findings.UNCHECKED_SCHEMA, each, edge))
        if not (pairing.problems or pairing.unchecked):
            yield edge, Judged(_without_problem(pairing, edge, lineup.consumers[edge.from_].file))
    edges = {id(pairing): edge for pairing, edge in with_calls(lineup.before)} if lineup.changes.fixed else {}
    for found in lineup.changes.fixed:
        edge = edges[id(found.pairing)]
        yield edge, Judged(_of_problem("fixed", found.problem, edge), _messages(found))


def _with_what_is_new(finding: Finding, earlier: Found, later: Found) -> Finding:
    """Marks the reasons that the candidate adds to an existing problem, and uses an example of those."""
    if earlier.grounds.schemas is None or later.grounds.schemas is None:
        return finding
    from meshhub.schemas import novelty

    reasons, example = novelty.what_is_new(earlier.grounds.schemas, later.grounds.schemas)
    return replace(finding, new_reasons=reasons or None, example=finding.example if example is UNSET else example)


def _messages(found: Found) -> frozenset[str]:
    return frozenset(filter(None, (found.problem.message, found.grounds.first_message)))


def _accepted_under(found: Found, earlier: list[Found]) -> frozenset[str]:
    """The messages by which an acceptance may name `found`.

    An acceptance of an earlier problem still covers what remains of that problem, but never a further break.
    """
    if within := [each for each in earlier if not refuses_more(each, found)]:
        return _messages(found).union(*map(_messages, within))
    return _messages(found).difference(*map(_messages, earlier))


def _without_problem(pairing: Pairing, edge: DeclaredEdge, file: str) -> Finding:
    status: Status = "passed" if pairing.is_checked else "unchecked"
    if pairing.is_checked:
        code, message = findings.CONTRACT, "compatible"
    elif edge.is_dangling:
        code, message = findings.DANGLING_CONTRACT, "producer not among the inputs"
    elif edge.kind in CHECKED_KINDS:
        code, message = findings.UNCHECKED_CONTRACT, "the producer's snapshot has no readable contracts"
    else:
        code, message = findings.UNCHECKED_CONTRACT, f"a contract of kind {edge.kind} cannot be compared"
    return _of_contract(status, code, message, edge, f"{edge.to} › {pairing.imported.tool or edge.target}", file)


def _of_problem(status: Status, problem: Problem, edge: DeclaredEdge) -> Finding:
    return replace(_of_payload(status, problem.code, problem, edge), example=problem.example)


def _of_payload(status: Status, code: str, about: Problem | UncheckedSchema, edge: DeclaredEdge) -> Finding:
    return replace(_of_contract(status, code, about.message, edge, about.producer, about.file), reasons=about.reasons)


def _of_contract(status: Status, code: str, message: str, edge: DeclaredEdge, producer: str, file: str) -> Finding:
    blast_radius = [Affected(edge.from_, use.workflow, use.tool) for use in edge.used_by]
    consumer = f"{edge.from_} › {edge.contract}"
    return Finding(status, code, message, edge.from_, edge.contract, consumer, producer, file, blast_radius, edge.usage)
