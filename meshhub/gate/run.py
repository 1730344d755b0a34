"""Gathers every finding and decides. To pass, something must have been checked and nothing may have failed."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from meshhub.common.times import format_time
from meshhub.dataset import Dataset
from meshhub.gate.acceptances import with_acceptances
from meshhub.gate.blind_spots import blind_spots
from meshhub.gate.candidates import Candidate
from meshhub.gate.contract_checks import Deployment
from meshhub.gate.findings import INPUT_WARNING, STATUSES, Finding, Gate
from meshhub.gate.limit_checks import limit_findings, unknown_applications
from meshhub.gate.measures import RECORD_AGE, Meter
from meshhub.gate.policy import Policy
from meshhub.model.inputs import Described


def run_gate(
    dataset: Dataset,
    policy: Policy,
    candidates: Sequence[Candidate],
    warnings: Sequence[str],
    now: datetime,
    is_strict: bool,
) -> Gate:
    snapshots = [candidate.snapshot for candidate in candidates]
    deployment = Deployment(dataset, snapshots)
    of_limits = list(limit_findings(dataset.applications, policy, Meter(dataset, now)))
    findings = [
        *with_acceptances((*deployment.findings(), *blind_spots(dataset, deployment)), policy, now),
        *of_limits,
        *unknown_applications(sorted({*dataset.applications, *deployment.newest}), policy),
        *(Finding("unchecked", INPUT_WARNING, warning) for warning in warnings),
    ]
    findings.sort(key=lambda each: (STATUSES.index(each.status), each.application or "", each.contract or ""))
    counts = Counter(each.status for each in findings)
    checked = (
        sum(pairing.is_checked for pairing in deployment.contracts.pairings)
        + len(deployment.changes.fixed)
        + sum(each.status != "unchecked" for each in of_limits)
    )
    has_failed = bool(counts["failed"] or (is_strict and counts["unchecked"]))
    uses_clock = any(each.expires_at or each.code == f"check.{RECORD_AGE}" for each in findings)
    return Gate(
        passed=checked > 0 and not has_failed,
        outcome="nothing-to-check" if not (checked or counts["failed"]) else "failed" if has_failed else "passed",
        is_strict=is_strict,
        checked=checked,
        counts={status: counts[status] for status in STATUSES},
        candidates=[Described(each.name, each.version, each.file) for each in snapshots] or None,
        now=format_time(now) if uses_clock else None,
        findings=findings,
        inputs=dataset.inputs,
    )
