"""What the snapshots leave the gate unable to see. It is listed, so that a pass claims no more than it should."""

from collections import Counter
from collections.abc import Iterator

from meshhub.analysis.versions import version_key
from meshhub.common.text import counted
from meshhub.dataset import Dataset
from meshhub.gate import findings
from meshhub.gate.contract_checks import Deployment
from meshhub.gate.findings import Finding


def blind_spots(dataset: Dataset, deployment: Deployment) -> Iterator[Finding]:
    newest = deployment.newest
    for name in deployment.contracts.undeclared:
        message = f"no declared contracts read from {newest[name].file}"
        yield Finding("unchecked", findings.UNDECLARED_SNAPSHOT, message, name, file=newest[name].file)

    callers: dict[str, Counter[str]] = {}
    for route in dataset.drift.unchecked_calls:
        if route.from_ not in newest:
            callers.setdefault(route.from_, Counter())[route.to] += route.calls
    for name, receivers in callers.items():
        message = (
            f"no snapshot describes it, and it made {counted(receivers.total(), 'call')} to {', '.join(receivers)}"
        )
        yield Finding("unchecked", findings.UNDESCRIBED_CALLER, message, name)

    replaced = {candidate.name for candidate in deployment.candidates}
    for ran in dataset.drift.undescribed_versions:
        snapshot = None if ran.application in replaced else newest.get(ran.application)
        if snapshot and ran.executions and version_key(ran.version) > version_key(snapshot.version):
            message = f"records show version {ran.version}, but the contracts are those of {snapshot.version}"
            yield Finding("unchecked", findings.UNDESCRIBED_VERSION, message, ran.application, file=snapshot.file)
