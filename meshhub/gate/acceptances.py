"""Applies the `[[accept]]` entries of the settings.

An entry covers only the finding that it names, until it expires. An entry that matches no finding is reported.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from msgspec.structs import replace

from meshhub.common.times import format_time
from meshhub.gate.findings import STALE_ACCEPTANCE, Finding
from meshhub.gate.policy import Acceptance, Policy

_NEVER = datetime.max.replace(tzinfo=UTC)


class Judged(NamedTuple):
    """A finding, and the messages by which an acceptance may name it. `None` means only its own message."""

    finding: Finding
    messages: frozenset[str] | None = None


def with_acceptances(judged: Iterable[Judged], policy: Policy, now: datetime) -> Iterator[Finding]:
    by_owner: defaultdict[tuple[str, str | None], list[Acceptance]] = defaultdict(list)
    for each in policy.acceptances:
        for application in policy.shared_names.get(each.application, [each.application]):
            by_owner[each.code, application].append(each)
    used: set[Acceptance] = set()
    for finding, messages in judged:
        known_by = {None, *([finding.message] if messages is None else messages)}
        own = by_owner[finding.code, finding.application] if finding.status != "passed" else []
        matching = [each for each in own if each.contract in (None, finding.contract) and each.message in known_by]
        used.update(matching)
        # A fixed problem keeps its status, though its entry is needed until the candidate is deployed. A limit that
        # could not be measured keeps its status too, since there is no value to compare with the entry's ceiling.
        keeps_status = finding.status == "fixed" or (finding.limit is not None and finding.value is None)
        yield finding if keeps_status or not matching else _with_best_acceptance(finding, matching, now)
    for number, each in enumerate(policy.acceptances):
        if each not in used:
            named = " on ".join(filter(None, (each.code, each.contract)))
            message = f"accept[{number}] of {policy.file} ({named}) matches nothing: mend it or remove it"
            yield Finding("unchecked", STALE_ACCEPTANCE, message, each.application, file=policy.file)


def _with_best_acceptance(finding: Finding, matching: list[Acceptance], now: datetime) -> Finding:
    def covers(entry: Acceptance) -> bool:
        return now < (entry.expires or _NEVER) and (entry.ceiling is None or (finding.value or 0) <= entry.ceiling)

    best = max(matching, key=lambda each: (covers(each), each.expires or _NEVER))
    if covers(best):  # If the value is only a lower bound, the true one may still be above the ceiling.
        finding = replace(finding, status="unchecked" if finding.is_lower_bound else "accepted")
    expires_at = format_time(best.expires) if best.expires else None
    return replace(finding, reason=best.reason, expires_at=expires_at, ceiling=best.ceiling)
