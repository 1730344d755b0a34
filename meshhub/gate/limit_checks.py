"""Checks each application against its limits. A value equal to its limit passes, and an unknown value is unchecked."""

from collections.abc import Collection, Iterator

from msgspec.structs import replace

from meshhub.common.text import counted, did_you_mean
from meshhub.dataset import Dataset
from meshhub.gate.findings import FUTURE_RECORDS, UNKNOWN_APPLICATION, Finding
from meshhub.gate.measures import MEASURES, RECORD_AGE, Meter
from meshhub.gate.policy import Policy


def own_applications(dataset: Dataset) -> list[str]:
    """The applications that limits apply to. Third-party agents, known only by a client's name, are left out."""
    imports = (
        each for snapshot in dataset.whole.newest.values() if snapshot.contracts for each in snapshot.contracts.imports
    )
    foreign = {each.contract for each in imports if each.kind == "a2a" and not each.target}
    foreign -= {*dataset.newest, *dataset.records, *dataset.suites, *(edge.to for edge in dataset.contracts.edges)}
    return [name for name in dataset.applications if name not in foreign]


def limit_findings(applications: Collection[str], policy: Policy, meter: Meter) -> Iterator[Finding]:
    for application in applications:
        for name, limit in policy.limits_of(application).items():
            yield _check_limit(application, name, limit, meter, is_own=name in policy.applications.get(application, {}))
            if name == RECORD_AGE and (later := meter.last_starts.get(application, (None, 0))[1]):
                message = f"{counted(later, 'record')} from the future did not count towards the age"
                yield Finding("unchecked", FUTURE_RECORDS, message, application)


def unknown_applications(known: Collection[str], policy: Policy) -> Iterator[Finding]:
    """Fails each application that has settings but is in no input: its name is misspelled or its files are gone."""
    for name in sorted(policy.applications.keys() - set(known)):
        message = f"{policy.file} has settings for it, but no input names it{did_you_mean(name, known)}"
        yield Finding("failed", UNKNOWN_APPLICATION, message, name, file=policy.file)


def _check_limit(application: str, name: str, limit: float, meter: Meter, is_own: bool) -> Finding:
    title, _, show, take = MEASURES[name]
    value, words, is_breach, is_lower_bound = take(meter, application)
    lacking = Finding("unchecked", f"check.{name}", f"{title}: {words}", application, limit=limit)
    if value is None:
        # An application that has its own `max-record-age` is expected to have records, so having none fails.
        return replace(lacking, status="failed") if is_breach or (is_own and name == RECORD_AGE) else lacking
    if value <= limit:
        message = f"{title}: {show(value)} ({words}), within the limit of {show(limit)}"
        return lacking if is_lower_bound else replace(lacking, status="passed", message=message, value=value)
    above = "just above" if show(value) == show(limit) else "above"
    message = f"{title}: {show(value)} ({words}), {above} the limit of {show(limit)}"
    return replace(lacking, status="failed", message=message, value=value, is_lower_bound=is_lower_bound or None)
