"""Turns the root causes, which `sql/marts/failures.sql` finds, into values."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from meshhub.common.times import format_epoch_ms
from meshhub.engine.engine import Engine
from meshhub.model.causes import Cause, CauseCount, CauseEvidence, Example

EXAMPLES = 3


def find_causes(engine: Engine) -> list[CauseEvidence]:
    """Every root cause, with the one that failed most requests first."""
    return [_evidence(row) for row in engine.dicts("failures/causes", examples=EXAMPLES)]


def causes_by_victim(causes: Iterable[CauseEvidence]) -> dict[str, list[CauseCount]]:
    """For each application, where its failures come from, the most frequent first."""
    counts: defaultdict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for each in causes:
        for victim, executions in each.victims.items():
            counts[victim][each.cause.application, each.cause.code] += executions
    return {
        victim: [CauseCount(*key, count) for key, count in sorted(found.items(), key=lambda each: (-each[1], each[0]))]
        for victim, found in counts.items()
    }


def _evidence(row: dict[str, Any]) -> CauseEvidence:
    examples = [Example(**each) for each in row["examples"]]
    cause = Cause(
        **{key: row[key] for key in ("application", "code", "workflow", "component", "dependency")},
        requests=row["requests"],
        executions=row["executions"],
        first_at=format_epoch_ms(row["first_ms"]),
        last_at=format_epoch_ms(row["last_ms"]),
        entry_applications=sorted(row["entry_applications"] or ()),
        examples=[each.execution_id for each in examples],
    )
    victims = dict(sorted(row["victims"].items(), key=lambda each: (-each[1], each[0])))
    days = dict(sorted(row["days"].items()))
    return CauseEvidence(cause, victims, days, sorted(row["callers"] or ()), row["is_refusal"], examples)
