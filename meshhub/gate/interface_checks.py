"""Compares each candidate tool list or agent card with every deployed version of it."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from meshhub.contracts.interface_changes import interface_changes
from meshhub.contracts.versions import (
    LastStarts,
    bare_version,
    interfaces_by_kind,
    rolled_back_to,
    running_interfaces,
    version_key,
)
from meshhub.dataset import Dataset
from meshhub.gate import findings
from meshhub.gate.acceptances import Judged
from meshhub.gate.deployment import described, last_starts
from meshhub.gate.findings import Finding
from meshhub.model.inputs import Described
from meshhub.model.interfaces import KIND_WORDS, Interface, InterfaceProblem, InterfaceUsage
from meshhub.report.interfaces import received_calls, unused_words


class InterfaceChecks:
    """`stated` holds the versions that the user says are deployed.

    `checked` counts the tools, skills and cards that were compared.
    """

    def __init__(self, dataset: Dataset, candidates: Sequence[Interface], stated: Mapping[str, Sequence[str]]) -> None:
        self.findings: list[Judged] = []
        self.deployed: list[Described] = []
        self.checked = 0
        if not candidates:
            return
        self._calls = received_calls(dataset)
        published, started = interfaces_by_kind(dataset.reading.interfaces), last_starts(dataset)
        for candidate in candidates:
            versions, last = published.get((candidate.name, candidate.kind), []), started.get(candidate.name, {})
            if wanted := stated.get(candidate.name):
                by_version = {bare_version(each.version or ""): each for each in versions}
                deployed = [by_version[each] for each in map(bare_version, wanted) if each in by_version]
                missing = [each for each in wanted if bare_version(each) not in by_version]
            else:
                deployed = running_interfaces(versions, last)
                missing = _running_unlisted(candidate, versions, last)
            self.deployed += map(described, deployed)
            self.findings += map(Judged, _doubts(candidate, deployed, missing, [] if wanted else list(last)))
            self._compare(candidate, deployed, is_rolled_back=deployed != versions[:1])

    def _compare(self, candidate: Interface, deployed: Sequence[Interface], is_rolled_back: bool) -> None:
        """Adds the findings of one candidate. A problem with several deployed versions is reported once."""
        problems: dict[tuple[str | None, str, str], tuple[InterfaceProblem, list[Interface]]] = {}
        compatible: dict[str | None, Interface] = {}
        for old in deployed:
            changes = interface_changes(old, candidate)
            for each in changes.problems:
                problems.setdefault((each.contract, each.code, each.message), (each, []))[1].append(old)
            compatible |= dict.fromkeys(changes.compatible, old)
        for problem, versions in problems.values():
            usage = self._calls.usage(versions[0], problem.contract)
            finding = replace(
                _finding(candidate, problem.contract, problem.code, problem.message, usage),
                status="failed",
                reasons=problem.reasons,
                example=problem.example,
                versions=list(map(described, versions)) if is_rolled_back else None,
            )
            if problem.code == findings.UNCHECKED_SCHEMA:
                finding = replace(finding, status="unchecked")
            elif usage.unused_for_ms is not None:
                message = f"{problem.message}; {unused_words(usage.unused_for_ms)}"
                finding = replace(finding, status="unchecked", message=message)
            self.findings.append(Judged(finding, frozenset({problem.message, finding.message})))
            compatible.pop(problem.contract, None)
        for name, old in compatible.items():
            usage = self._calls.usage(old, name)
            self.findings.append(Judged(_finding(candidate, name, findings.CONTRACT, "compatible", usage)))
        self.checked += len(compatible) + len({name for name, code, _ in problems if code != findings.UNCHECKED_SCHEMA})


def _finding(candidate: Interface, offer: str | None, code: str, message: str, usage: InterfaceUsage) -> Finding:
    return Finding(
        "passed",
        code,
        message,
        application=candidate.name,
        contract=offer,
        producer=candidate.name if offer is None else f"{candidate.name} › {offer}",
        file=candidate.file,
        callers=usage.callers,
        untraced_calls=usage.untraced_calls,
        possible_callers=usage.possible_callers,
        unused_for_ms=usage.unused_for_ms,
    )


def _running_unlisted(candidate: Interface, versions: Sequence[Interface], last: LastStarts) -> list[str]:
    """The versions that run but have no interface file: above the highest file's, or rolled back to."""
    if not (versions and (highest := versions[0].version)):
        return []
    known = {bare_version(each.version or "") for each in (candidate, *versions)}
    above = [each for each in last if version_key(bare_version(each)) > version_key(bare_version(highest))]
    return [each for each in (*above, *rolled_back_to(highest, last)) if bare_version(each) not in known]


def _doubts(
    candidate: Interface, deployed: Sequence[Interface], missing: Sequence[str], seen: Sequence[str]
) -> Iterator[Finding]:
    """Yields what could not be checked. `missing` holds the running versions with no file, `seen` all that ran."""
    noun = KIND_WORDS[candidate.kind]

    def doubt(code: str, message: str) -> Finding:
        return Finding("unchecked", code, message, candidate.name, file=candidate.file)

    if not deployed:
        title = " ".join((candidate.name, *missing))
        yield doubt(findings.CANDIDATE, f"no input is a deployed {noun} of {title} to hold the candidate against")
        return
    for version in missing:
        yield doubt(findings.UNDESCRIBED_VERSION, f"version {version} runs, and no input is its {noun}")
    is_copy = len(deployed) == 1 and deployed[0] == replace(candidate, file=deployed[0].file)
    if is_copy and seen and bare_version(candidate.version or "") not in map(bare_version, seen):
        problem = f"{deployed[0].file} is the same {noun}, and only other versions were seen to run"
        yield doubt(findings.CANDIDATE, f"{problem}: name the one that does with --deployed")
