"""Lists what the gate cannot check for lack of a snapshot, so that a pass claims no more than it should."""

from collections import Counter
from collections.abc import Iterator

from meshhub.common.text import counted
from meshhub.contracts.versions import version_key
from meshhub.dataset import Dataset
from meshhub.gate import findings
from meshhub.gate.deployment import Deployment
from meshhub.gate.findings import Finding
from meshhub.report.text.wording import listed


def blind_spots(dataset: Dataset, deployment: Deployment) -> Iterator[Finding]:
    planned = deployment.planned
    for each in (
        each for own in planned.values() for each in own if not each.contracts and dataset.reports_on(each.name)
    ):
        message = f"no declared contracts read from {each.file}"
        yield Finding("unchecked", findings.UNDECLARED_SNAPSHOT, message, each.name, file=each.file)

    callers: dict[str, Counter[str]] = {}
    published = {each.name for each in dataset.reading.interfaces}
    for route in dataset.drift.unchecked_calls:
        if route.from_ not in planned and route.to not in published:
            callers.setdefault(route.from_, Counter())[route.to] += route.calls
    if traced := {name: callers.pop(name) for name in sorted(callers.keys() & dataset.traced)}:
        calls = counted(sum(receivers.total() for receivers in traced.values()), "call")
        message = f"traces have no contracts, so nothing covers {calls} from {listed(list(traced))}"
        message += "; add the MCP tool lists or A2A cards of the services that they call"
        yield Finding("unchecked", findings.UNDESCRIBED_CALLER, message)
    for name, receivers in callers.items():
        message = (
            f"no snapshot describes it, and it made {counted(receivers.total(), 'call')} to {', '.join(receivers)}"
        )
        yield Finding("unchecked", findings.UNDESCRIBED_CALLER, message, name)

    replaced = {candidate.name for candidate in deployment.candidates}
    for ran in dataset.drift.undescribed_versions:
        snapshot = None if ran.application in replaced else dataset.newest.get(ran.application)
        is_above = snapshot and ran.executions and version_key(ran.version) > version_key(snapshot.version)
        if snapshot and (is_above or ran.version in deployment.later.get(ran.application, ())):
            message = f"records show version {ran.version}, but the contracts are those of {snapshot.version}"
            yield Finding("unchecked", findings.UNDESCRIBED_VERSION, message, ran.application, file=snapshot.file)
