"""Broken contracts, changes for the worse, and root causes. Each fault is told once, at its source."""

from collections.abc import Iterator, Sequence

from meshhub.common.text import counted, format_percent
from meshhub.contracts.usage import usage_counts
from meshhub.dataset import Dataset
from meshhub.model.causes import CauseEvidence
from meshhub.model.changes import Change
from meshhub.report.attention.item import Item
from meshhub.report.contracts import Contract, contracts_of
from meshhub.report.incidents import Incident, incidents_of
from meshhub.report.links import anchor, cause_anchor
from meshhub.report.standing import FAILING_SHARE, FEWEST_FAILURES, is_failing
from meshhub.report.text.changes import coincidences, sentence
from meshhub.report.text.failures import cause_sentence, refusal_sentence
from meshhub.report.text.wording import listed

MOST_CAUSES = 3  # that stand by themselves
MOST_EDGES = 2


def troubles(dataset: Dataset) -> list[Item]:
    """Contracts, then what is still worse than it was, then what has passed, then steady causes."""
    causes = list(dataset.cause_evidence)
    incidents = [each for each in incidents_of(dataset) if each.state != "better"]
    items = [_contract(each, causes, incidents) for each in contracts_of(dataset) if each.state == "broken"]
    items += [_incident(each, causes) for each in sorted(incidents, key=lambda each: each.state == "passed")]
    failed = sum(each.requests for each in dataset.causes)
    leading = [each for each in causes if _stands_out(each, dataset, failed)]
    items += map(_cause, leading[:MOST_CAUSES])
    return items + list(_unanswered(dataset, items))[:MOST_EDGES]


def _contract(contract: Contract, causes: list[CauseEvidence], incidents: list[Incident]) -> Item:
    """Takes the refusals that it explains out of `causes`, and their changes out of `incidents`."""
    edge, (problem, *others) = contract.edge, contract.pairing.problems
    subject, detail = f"{problem.consumer} → {edge.to}", f"{problem.message} ({usage_counts(edge.usage)})"
    notes = [f"example: {problem.example_text}"] if problem.example_text else []
    notes += [each.message for each in others]
    item = Item("bad", "Broken contract", subject, detail, contract.anchor, [edge.from_, edge.to], notes)
    if contract.evidence is None:
        return item
    refusals, examples = contract.evidence
    own = [each for each in causes if each.cause.application == edge.to and each.cause.code in refusals.codes]
    causes[:] = [each for each in causes if each not in own or each.callers != [edge.from_]]
    echoes = [each for each in incidents if each.application == edge.to and not each.own]
    echoes = [each for each in echoes if any(change.application == edge.from_ for change in each.effects)]
    incidents[:] = [each for each in incidents if each not in echoes]
    evidence = cause_anchor(own[0].cause) if own else contract.anchor
    refused = Item("warn", "Effect", edge.to, refusal_sentence(refusals).removeprefix(f"{edge.to} "), evidence)
    effects = [refused, *(_effect(change, each) for each in echoes for change in each.effects)]
    return item._replace(examples=examples, effects=effects)


def _incident(incident: Incident, causes: list[CauseEvidence]) -> Item:
    """Takes the causes that came with it out of `causes`."""
    first = incident.first
    new = {(each.application, each.to) for each in first.coincides if each.kind == "cause"}
    own = [each for each in causes if (each.cause.application, each.cause.code) in new]
    causes[:] = [each for each in causes if each not in own]
    events = coincidences(first)
    return Item(
        "bad" if incident.state == "ongoing" and first.figure in ("failureRate", "traffic") else "warn",
        "Got worse" if incident.state == "ongoing" else "Passed incident",
        incident.application,
        sentence(first) if incident.own else f"{counted(len(incident.effects), 'caller')} of it got worse",
        incident.anchor,
        incident.applications,
        [f"coincides with {'; '.join(events)}"] if events else [],
        effects=[*map(_cause, own[:1]), *(_effect(each, incident) for each in incident.effects)],
        is_in_headlines=True,
    )


def _effect(change: Change, incident: Incident) -> Item:
    return Item("warn", "Effect", change.application, sentence(change), incident.anchor)


def _stands_out(evidence: CauseEvidence, dataset: Dataset, failed_requests: int) -> bool:
    """It failed a twentieth of the failed requests, or of one application's executions, or no cause failed more."""
    if evidence is dataset.cause_evidence[0] and evidence.cause.requests:
        return True
    records = dataset.records
    shares = (count / records[name].executions for name, count in evidence.victims.items() if name in records)
    return is_failing(evidence.cause.requests, failed_requests) or max(shares, default=0) >= FAILING_SHARE


def _cause(evidence: CauseEvidence) -> Item:
    cause = evidence.cause
    detail = cause_sentence(cause).removeprefix(f"{cause.application}: ")
    others = [f"{count} in {name}" for name, count in evidence.victims.items()]
    notes = [f"failed executions: {listed(others)}"] if len(others) > 1 else []
    touched = [cause.application, *evidence.victims]
    item = Item("warn", "Cause", cause.application, detail, cause_anchor(cause), touched, notes, evidence.examples)
    return item._replace(is_in_headlines=cause.requests > 0)


def _unanswered(dataset: Dataset, items: Sequence[Item]) -> Iterator[Item]:
    """Edges whose calls fail although few executions at either end do, so that no cause tells of them."""
    told = {name for item in items for name in item.applications[:2]}
    for edge in sorted(dataset.edges, key=lambda edge: -edge.failed_calls):
        failed, ends = edge.failed_calls, [edge.from_, edge.to]
        recorded = max((dataset.records[end].failed for end in ends if end in dataset.records), default=0)
        if edge.to not in told and failed >= max(FEWEST_FAILURES, 2 * recorded) and is_failing(failed, edge.calls):
            detail = f"{failed} of {counted(edge.calls, 'call')} failed ({format_percent(failed / edge.calls)})"
            yield Item("warn", "Failing calls", " → ".join(ends), detail, anchor("edge", *ends), ends)
