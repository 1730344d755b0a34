"""Runs every check and decides the outcome. To pass, something must have been tried and nothing may have failed.

A comparison of schemas that gave no answer counts as a try. So without `--strict`, the gate can pass with that alone.
"""

from collections import Counter

from meshhub.analysis.masked_ids import masked_id_warnings
from meshhub.common.times import format_time
from meshhub.dataset import Dataset
from meshhub.gate.acceptances import Judged, with_acceptances
from meshhub.gate.blind_spots import blind_spots
from meshhub.gate.canary_checks import canary_findings
from meshhub.gate.candidate_checks import candidate_findings
from meshhub.gate.contract_checks import contract_findings
from meshhub.gate.deployment import Deployment, described, known_versions, stated_snapshots
from meshhub.gate.findings import INPUT_WARNING, STALE_ACCEPTANCE, STATUSES, UNCHECKED_SCHEMA, Finding, Gate
from meshhub.gate.interface_checks import InterfaceChecks
from meshhub.gate.limit_checks import limit_findings, own_applications, unknown_applications
from meshhub.gate.measures import RECORD_AGE, Meter
from meshhub.gate.request import Request
from meshhub.model.declared import Snapshot
from meshhub.model.interfaces import Interface


def run_gate(dataset: Dataset, request: Request, is_strict: bool) -> Gate:
    whole, policy, now = dataset.whole, request.policy.with_full_names(dataset.shared_names), dataset.settings.now
    snapshots = [each.content for each in request.candidates if isinstance(each.content, Snapshot)]
    published = [each.content for each in request.candidates if isinstance(each.content, Interface)]
    stated = known_versions(whole, request.deployed, policy)
    deployment = Deployment(dataset, snapshots, stated_snapshots(whole, stated))
    interfaces = InterfaceChecks(whole, published, stated)
    of_limits = list(limit_findings(own_applications(dataset), policy, Meter(dataset, now)))
    of_canaries = list(canary_findings(whole, request.canaries))
    of_contracts = contract_findings(whole, deployment)
    # A rollout that is judged from traces alone asks nothing about contracts, and --strict must be able to pass it.
    is_only_a_rollout = request.canaries and whole.has_only_traces() and not (whole.interfaces or request.candidates)
    unseen = () if is_only_a_rollout else blind_spots(dataset, deployment)
    others = (*candidate_findings(deployment), *unseen, *of_limits, *of_canaries)
    accepted = with_acceptances((*of_contracts, *interfaces.findings, *map(Judged, others)), policy, now)
    findings = [
        *(each for each in accepted if each.code != STALE_ACCEPTANCE or dataset.reports_on(each.application)),
        *unknown_applications(sorted({*whole.applications, *deployment.planned, *(e.name for e in published)}), policy),
        *(Finding("unchecked", INPUT_WARNING, warning) for warning in (*request.warnings, *_doubts_about(dataset))),
    ]
    findings.sort(key=lambda each: (STATUSES.index(each.status), each.application or "", each.contract or ""))
    counts = Counter(each.status for each in findings)
    checked = (
        sum(each.is_checked and deployment.concerns(each.edge) for each in deployment.lineups[0].after.pairings)
        + sum(each.finding.status == "fixed" for each in of_contracts)
        + sum(each.status != "unchecked" for each in (*of_limits, *of_canaries))
        + interfaces.checked
    )
    has_failed = bool(counts["failed"] or (is_strict and counts["unchecked"]))
    uses_clock = any(each.expires_at or each.code == f"check.{RECORD_AGE}" for each in findings)
    # Schemas that were compared without an answer are something to check, though only `--strict` fails on them.
    has_tried = checked > 0 or any(each.code == UNCHECKED_SCHEMA for each in findings)
    rolled_back = [described(each) for own in deployment.rolled_back.values() for each in own]
    return Gate(
        passed=has_tried and not has_failed,
        outcome="nothing-to-check" if not (has_tried or counts["failed"]) else "failed" if has_failed else "passed",
        is_strict=is_strict,
        checked=checked,
        counts={status: counts[status] for status in STATUSES},
        candidates=[described(each.content) for each in request.candidates] or None,
        deployed=[*rolled_back, *interfaces.deployed] or None,
        now=format_time(now) if uses_clock else None,
        findings=findings,
        inputs=dataset.inputs,
    )


def _doubts_about(dataset: Dataset) -> list[str]:
    """The warnings about the inputs that could hide something from the gate.

    Masked ids, which any large hub has, hide nothing, and neither do a history's notes on its settings. Settings for an
    unknown application have a finding of their own.
    """
    harmless = masked_id_warnings(dataset.engine) if dataset.warnings and dataset.reading.segments else []
    harmless = [*harmless, *dataset.reading.notes_on_settings, *dataset.notes_on_config()]
    return [warning for warning in dataset.warnings if warning not in harmless]
