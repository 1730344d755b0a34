"""Decides what matters most, for the terminal and the page alike. Each fault is told once, at its source.

One outage shows as a change, a root cause and a failing dependency, and a bad release as a worse version too. So the
most telling form is taken first, and takes with it whatever else is the same fault.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from meshhub.common.text import counted, format_percent
from meshhub.contracts.usage import usage_counts
from meshhub.dataset import Dataset
from meshhub.model.causes import CauseEvidence
from meshhub.model.changes import FIGURES_OF_CHANGES, Change
from meshhub.model.dependencies import FailingDependency
from meshhub.model.explanations import VersionComparison
from meshhub.report.attention.item import Item
from meshhub.report.contracts import Contract, contracts_of
from meshhub.report.incidents import Incident, incidents_of
from meshhub.report.links import anchor, cause_anchor
from meshhub.report.standing import FAILING_SHARE, FEWEST_FAILURES, is_failing
from meshhub.report.text.changes import coincidences, sentence
from meshhub.report.text.dependencies import dependency_detail, dependency_subject
from meshhub.report.text.explanations import cause_who_words, explanation_lines, version_detail
from meshhub.report.text.failures import causes_detail, refusal_detail
from meshhub.report.text.wording import listed

MOST_CAUSES = 3  # that stand by themselves
MOST_EDGES = 2

Finding = TypeVar("Finding")

_OF_DEPENDENCIES = {"failureRate": "dependencyFailureRate", "p95DurationMs": "dependencyP95Ms"}


def troubles(dataset: Dataset, *, is_public: bool) -> list[Item]:
    """Broken contracts, worse versions, what is still worse than it was, what has passed, and then what is steady."""
    untold = _Untold(dataset, is_public)
    items = [untold.contract(each) for each in contracts_of(dataset) if each.state == "broken"]
    items += [untold.canary(each) for each in dataset.canaries if each.verdict == "worse"]
    items += untold.incident_items()
    items += map(_dependency, untold.dependencies)
    items += untold.cause_items()[:MOST_CAUSES]
    return items + list(_unanswered(dataset, items))[:MOST_EDGES]


def _take(findings: list[Finding], is_wanted: Callable[[Finding], bool]) -> list[Finding]:
    """Removes the wanted ones from the list, and gives them."""
    taken = list(filter(is_wanted, findings))
    findings[:] = [each for each in findings if not is_wanted(each)]
    return taken


class _Untold:
    """The findings that no item has told yet."""

    def __init__(self, dataset: Dataset, is_public: bool) -> None:
        self._dataset, self._is_public = dataset, is_public
        self.causes = list(dataset.cause_evidence)
        self.incidents = [each for each in incidents_of(dataset) if each.state != "better"]
        self.dependencies = dataset.failing_dependencies

    def contract(self, contract: Contract) -> Item:
        edge, (problem, *others) = contract.edge, contract.pairing.problems
        subject, detail = f"{problem.consumer} → {edge.to}", f"{problem.message} ({usage_counts(edge.usage)})"
        notes = [f"example: {problem.example_text}"] if problem.example_text else []
        notes += [each.message for each in others]
        item = Item("bad", "Broken contract", subject, detail, contract.anchor, [edge.from_, edge.to], notes)
        if contract.evidence is None:
            return item
        refusals, examples = contract.evidence
        own = [each for each in self.causes if each.cause.application == edge.to and each.cause.code in refusals.codes]
        told = _take(self.causes, lambda each: each in own and each.callers == [edge.from_])
        echoes = _take(
            self.incidents,
            lambda each: each.application == edge.to and not each.own and edge.from_ in each.applications,
        )
        evidence, words = cause_anchor(own[0].cause) if own else contract.anchor, refusal_detail(refusals)
        refused = Item("warn", "Effect", edge.to, words, evidence, causes=told, headline=[f"{edge.to} {words}"])
        effects = [refused, *(_effect(change, each) for each in echoes for change in each.effects)]
        return item._replace(examples=examples, effects=effects)

    def canary(self, canary: VersionComparison) -> Item:
        application, version, detail = canary.application, canary.version, version_detail(canary)

        def names_it(matches: Iterator[dict[str, str]], key: str) -> bool:
            return any(version in (each.get(key), each.get(f"{application}:version")) for each in matches)

        def came_with_it(incident: Incident) -> bool:
            first, who = incident.first, incident.first.explanation.who if incident.first.explanation else []
            is_released = any(
                (it.kind, it.application, it.to) == ("version", application, version) for it in first.coincides
            )
            is_named = names_it((each.match for each in who), "version")
            return incident.application == application and first.figure in figures and (is_released or is_named)

        def is_only_its_own(evidence: CauseEvidence) -> bool:
            """A cause that also has another slice, such as a region, is told by itself, or that one would be lost."""
            slices = evidence.cause.who if evidence.cause.application == application else None
            return bool(slices) and all(names_it(iter([each.match]), "version") for each in slices or ())

        worse = [each for each in canary.explanations if each.verdict == "worse"]
        figures = {figure for figure, own in FIGURES_OF_CHANGES.items() if own in {each.figure for each in worse}}
        incidents = _take(self.incidents, came_with_it)
        causes = _take(self.causes, is_only_its_own)
        notes = [line for each in worse for line in explanation_lines(each, is_public=self._is_public)]
        effects = [
            *map(self._cause, _by_code(causes)),
            *(_effect(it, each) for each in incidents for it in each.changes),
        ]
        return Item(
            "bad", "Worse version", application, detail, anchor("canary", application), [application], notes,
            effects=[each._replace(headline=()) for each in effects], headline=_headline(application, detail, notes),
        )  # fmt: skip

    def incident_items(self) -> list[Item]:
        """A change in an application's own figures goes first, and takes those of its dependencies with it."""
        found = []
        order = {each.anchor: (each.state == "passed", place) for place, each in enumerate(self.incidents)}
        self.incidents.sort(key=lambda each: each.first.dependency is not None)
        while self.incidents:
            incident = self.incidents.pop(0)
            found.append((order[incident.anchor], self._incident(incident)))
        return [item for _, item in sorted(found, key=lambda each: each[0])]

    def _incident(self, incident: Incident) -> Item:
        first, subject = incident.first, incident.application
        alongside = _take(self.incidents, lambda each: _is_same_fault(incident, each))
        failing = [each for each in (first, *(it.first for it in alongside)) if each.figure == "dependencyFailureRate"]
        down = _take(self.dependencies, lambda each: any(each.covers(it.application, it.dependency) for it in failing))
        new = {(each.application, each.to) for each in first.coincides if each.kind == "cause"}
        causes = _take(self.causes, lambda each: (each.cause.application, each.cause.code) in new)
        cause_items = list(map(self._cause, _by_code(causes)))
        detail = sentence(first) if incident.own else f"{counted(len(incident.effects), 'caller')} of it got worse"
        notes = explanation_lines(first.explanation, is_public=self._is_public, with_where=not causes)
        if causes and not notes:
            notes = list(filter(None, [cause_who_words(causes[0].cause, is_public=self._is_public)]))
        if first.dependency and alongside:
            subject = listed(list(dict.fromkeys([subject, *(each.application for each in alongside)])))
        notes += map(_failed_calls, down if first.dependency else ())
        events = coincidences(first, with_causes=not causes)
        coinciding = [f"coincides with {', '.join(events)}"] if events else []
        followers = list(dict.fromkeys(each.application for each in incident.effects))
        if incident.own:
            line = "; ".join([detail, *coinciding, *[f"{listed(followers)} followed"] * bool(followers)])
            headline = _headline(subject, line, [*_cause_under(first, causes), *notes])
        else:
            headline = _headline(first.application, "; ".join([sentence(first), *coinciding]), notes)
        return Item(
            "bad" if incident.state == "ongoing" and first.figure in ("failureRate", "traffic") else "warn",
            "Got worse" if incident.state == "ongoing" else "Past incident",
            subject,
            detail,
            incident.anchor,
            [*incident.applications, *(each.application for each in alongside)],
            [*coinciding, *notes],
            effects=[
                *(each._replace(headline=()) for each in cause_items),
                *(_effect(change, each) for each in alongside for change in each.changes),
                *(_effect(change, incident) for change in incident.effects),
            ],
            headline=headline,
        )

    def cause_items(self) -> list[Item]:
        """The first cause, and those behind a twentieth of the failed requests or of an application's executions."""
        records, failed = self._dataset.records, sum(each.requests for each in self._dataset.causes)

        def stands_out(causes: Sequence[CauseEvidence]) -> bool:
            shares = (count / records[name].executions for name, count in _victims(causes).items() if name in records)
            requests = sum(each.cause.requests for each in causes)
            is_first = causes[0] is self._dataset.cause_evidence[0] and requests > 0
            return is_first or is_failing(requests, failed) or max(shares, default=0) >= FAILING_SHARE

        return [self._cause(each) for each in _by_code(self.causes) if stands_out(each)]

    def _cause(self, causes: Sequence[CauseEvidence]) -> Item:
        """One error of one application, in all the steps that it failed."""
        first, victims = causes[0].cause, _victims(causes)
        detail = causes_detail([each.cause for each in causes])
        who = list(filter(None, [cause_who_words(first, is_public=self._is_public)]))
        counts = [f"{count} in {name}" for name, count in victims.most_common()]
        label = "Cause" if any(each.cause.requests for each in causes) else "Handled error"
        return Item(
            "warn", label, first.application, detail, cause_anchor(first), [first.application, *victims],
            who + [f"failed executions: {listed(counts)}"] * (len(counts) > 1), causes[0].examples, causes=causes,
            headline=_headline(first.application, detail, who) if first.requests else (),
        )  # fmt: skip


def _headline(subject: str, detail: str, notes: Sequence[str]) -> list[str]:
    return [f"{subject}: {detail}", *(f"  {each}" for each in notes)]


def _cause_under(change: Change, causes: Sequence[CauseEvidence]) -> list[str]:
    """A line on the largest of a change's causes. Its count is of all time, and the line says so if that is more."""
    largest = [each.cause for group in _by_code(causes)[:1] for each in group]
    if not any(each.requests for each in largest):
        return []
    is_wider = any(each.first_at < change.at or each.last_at > (change.ended_at or each.last_at) for each in largest)
    return [f"{largest[0].application}: {causes_detail(largest)}{' (also counting other times)' * is_wider}"]


def _by_code(causes: Sequence[CauseEvidence]) -> list[list[CauseEvidence]]:
    """Grouped by application, code and dependency. The group that failed most requests comes first."""
    groups: dict[tuple[str | None, ...], list[CauseEvidence]] = {}
    for each in causes:
        groups.setdefault((each.cause.application, each.cause.code, each.cause.dependency), []).append(each)
    return sorted(groups.values(), key=lambda group: -sum(each.cause.requests for each in group))


def _victims(causes: Sequence[CauseEvidence]) -> Counter[str]:
    return sum((Counter(each.victims) for each in causes), Counter())


def _is_same_fault(incident: Incident, other: Incident) -> bool:
    """Whether `other` is a dependency of the same application, or the same dependency of another, at the same time."""
    first, second = incident.first, other.first
    if not first.overlaps(second):
        return False
    if first.dependency:
        return (first.dependency, first.figure) == (second.dependency, second.figure)
    return other.application == incident.application and second.figure == _OF_DEPENDENCIES.get(first.figure)


def _effect(change: Change, incident: Incident) -> Item:
    return Item("warn", "Effect", change.application, sentence(change), incident.anchor)


def _failed_calls(failing: FailingDependency) -> str:
    words = f"{counted(failing.failed_calls, 'call', grouped=True)} of the {dependency_subject(failing)} failed in all"
    tools = list(dict.fromkeys(each.name for each in failing.tools))
    return f"{words}, and {listed(tools)} failed with it" if tools else words


def _dependency(failing: FailingDependency) -> Item:
    subject, detail = dependency_subject(failing), dependency_detail(failing)
    evidence, headline = anchor("dependency", failing.kind, failing.name), _headline(subject, detail, ())
    return Item("warn", "Failing dependency", subject, detail, evidence, failing.applications, headline=headline)


def _unanswered(dataset: Dataset, items: Sequence[Item]) -> Iterator[Item]:
    """Edges whose calls fail although few executions at either end do, so that no cause tells of them."""
    told = {name for item in items for name in item.applications[:2]}
    for edge in sorted(dataset.edges, key=lambda edge: -edge.failed_calls):
        failed, ends = edge.failed_calls, [edge.from_, edge.to]
        recorded = max((dataset.records[end].failed for end in ends if end in dataset.records), default=0)
        if edge.to not in told and failed >= max(FEWEST_FAILURES, 2 * recorded) and is_failing(failed, edge.calls):
            detail = f"{failed} of {counted(edge.calls, 'call')} failed ({format_percent(failed / edge.calls)})"
            yield Item("warn", "Failing calls", " → ".join(ends), detail, anchor("edge", *ends), ends)
