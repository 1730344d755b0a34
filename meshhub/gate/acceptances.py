"""An acceptance covers just the finding that it names, until it expires. One that covers nothing is reported."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from msgspec.structs import replace

from meshhub.common.times import format_time
from meshhub.gate.findings import STALE_ACCEPTANCE, Finding
from meshhub.gate.policy import Acceptance, Policy

_NEVER = datetime.max.replace(tzinfo=UTC)


def with_acceptances(findings: Iterable[Finding], policy: Policy, now: datetime) -> Iterator[Finding]:
    by_owner: defaultdict[tuple[str, str | None], list[Acceptance]] = defaultdict(list)
    for each in policy.acceptances:
        by_owner[each.code, each.application].append(each)
    used: set[Acceptance] = set()
    for finding in findings:
        matching = [
            each
            for each in by_owner[finding.code, finding.application]
            if each.contract in (None, finding.contract) and each.message in (None, finding.message)
        ]
        used.update(matching)
        if not matching or finding.status == "fixed":  # the entry is still needed until the candidate is deployed
            yield finding
            continue
        longest = max(matching, key=lambda each: each.expires or _NEVER)
        status = "accepted" if now < (longest.expires or _NEVER) else finding.status
        expires_at = format_time(longest.expires) if longest.expires else None
        yield replace(finding, status=status, reason=longest.reason, expires_at=expires_at)
    for number, each in enumerate(policy.acceptances):
        if each not in used:
            named = " on ".join(filter(None, (each.code, each.contract)))
            message = f"accept[{number}] of {policy.file} ({named}) matches nothing: mend it or remove it"
            yield Finding("unchecked", STALE_ACCEPTANCE, message, each.application, file=policy.file)
