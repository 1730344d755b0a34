"""`--canary`: compares a version that is being rolled out with the versions that ran in the same hours."""

from collections.abc import Iterator, Mapping, Sequence

from meshhub.common.errors import UsageError
from meshhub.common.text import no_such_name
from meshhub.contracts.versions import bare_version
from meshhub.dataset import Dataset
from meshhub.gate.findings import CANARY, Finding, Status
from meshhub.model.explanations import SPEND, Explanation, Verdict, VersionComparison
from meshhub.report.text.explanations import figure_words, shared_hours_words
from meshhub.report.text.wording import listed

_OUTCOMES: dict[Verdict, tuple[Status, str]] = {
    "worse": ("failed", "is worse than"),
    "too-few": ("unchecked", "cannot be judged against"),
    "no-worse": ("passed", "is no worse than"),
}


def canary_findings(dataset: Dataset, canaries: Mapping[str, Sequence[str]]) -> Iterator[Finding]:
    """Yields a finding for each figure of each canary. `canaries` holds the versions by application.

    A version that never ran is an error, since a typo must not pass.
    """
    for application, versions in canaries.items():
        for version in dict.fromkeys(_as_it_ran(dataset, application, each) for each in versions):
            comparison = dataset.compare_version(application, version)
            if not (comparison and comparison.explanations):
                message = f"no other version ran in the same hours as {version}, so there is none to hold it against"
                yield Finding("unchecked", CANARY, message, application)
                continue
            for each in comparison.explanations:
                # If neither side spent anything, "no worse" would count as a check although nothing was compared.
                if each.figure != SPEND or each.before.value or each.after.value or each.verdict == "too-few":
                    yield _finding(comparison, each)


def _as_it_ran(dataset: Dataset, application: str, version: str) -> str:
    """Returns `version` as the executions spell it, with or without a leading `v`."""
    if problem := no_such_name("--canary", application, dataset.applications):
        raise UsageError("usage.option-value", problem)
    ran = dataset.versions_run.get(application, [])
    alike = [each for each in ran if bare_version(each) == bare_version(version)]
    if not alike:
        known = f"the versions that ran are {', '.join(ran[-10:])}" if ran else "none of its executions has a version"
        window = " in the window" if dataset.window else ""
        raise UsageError("usage.option-value", f"--canary: {application} {version} did not run{window}; {known}")
    return version if version in alike else alike[0]


def _finding(comparison: VersionComparison, explanation: Explanation) -> Finding:
    status, verb = _OUTCOMES[explanation.verdict]
    beside = f"{listed(comparison.others)} {shared_hours_words(comparison.hours)}"
    message = f"version {comparison.version} {verb} {beside}: {figure_words(explanation)}"
    if status == "unchecked":
        message += "; that is too few to tell" + (", or some spend is not known" if explanation.figure == SPEND else "")
    return Finding(status, CANARY, message, comparison.application, explanation=explanation)
