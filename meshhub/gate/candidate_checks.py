"""Finds faults of a candidate snapshot itself: it would pass untested, or changes a schema under an old version."""

from collections.abc import Iterator

from msgspec.structs import replace

from meshhub.contracts.federation import by_address
from meshhub.gate.deployment import Deployment
from meshhub.gate.findings import CANDIDATE, VERSION_NOT_BUMPED, Finding, Status
from meshhub.model.declared import Export, Snapshot


def candidate_findings(deployment: Deployment) -> Iterator[Finding]:
    for candidate in deployment.candidates:
        replaced = deployment.running.get(candidate.name, [])
        for status, message in _doubts(candidate, replaced, deployment):
            yield Finding(status, CANDIDATE, message, candidate.name, file=candidate.file)
        for skill, message in dict(each for old in replaced for each in _not_bumped(old, candidate)).items():
            yield Finding("unchecked", VERSION_NOT_BUMPED, message, candidate.name, skill, file=candidate.file)


def _doubts(candidate: Snapshot, replaced: list[Snapshot], deployment: Deployment) -> Iterator[tuple[Status, str]]:
    name, declaring = candidate.name, [each.file for each in replaced if each.contracts]
    if declaring and not candidate.contracts:
        yield "failed", f"the candidate has no readable contracts, and {declaring[0]}, which it replaces, has"
        return
    own = [each for each in deployment.pairings if each.is_checked and name in (each.edge.from_, each.edge.to)]
    fixed = (found for lineup in deployment.lineups for found in lineup.changes.fixed)
    if not own and not any(found.pairing.edge.from_ == name for found in fixed):
        yield "unchecked", "no contract that could be checked involves the candidate"
    if len(replaced) == 1 and replaced[0] == replace(candidate, file=replaced[0].file) and any(e.problems for e in own):
        yield "unchecked", f"{replaced[0].file} is the same snapshot, so the candidate's problems all count as existing"


def _not_bumped(old: Snapshot, candidate: Snapshot) -> Iterator[tuple[str | None, str]]:
    """Yields each A2A skill whose schemas changed while its version did not. Callers see only the version."""
    before, after = (by_address(each.contracts.exports if each.contracts else ()) for each in (old, candidate))
    for address, export in reversed(after.items()):
        if export.kind == "a2a" and (earlier := before.get(address)) and earlier.version == export.version:
            was, now = _hashes(earlier), _hashes(export)
            if changed := " and ".join(part for part in was if was[part] != now[part]):
                kept = f"is still {export.version}" if export.version else "is not stated"
                yield export.skill, f"{export.skill} changed its {changed} since {old.file}, and its version {kept}"


def _hashes(export: Export) -> dict[str, object]:
    return {"input": export.input and export.input.schema_hash, "outputs": {e.schema_hash for e in export.outputs}}
