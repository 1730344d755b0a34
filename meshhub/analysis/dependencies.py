"""Each application's dependencies, and those of them that need attention.

An agent carries on when a tool fails, so a tool can be down for a day while no execution fails.
"""

from collections import defaultdict
from collections.abc import Sequence

from meshhub.common.times import format_epoch_ms
from meshhub.engine.engine import Engine
from meshhub.model.dependencies import Dependency, DependencyEvidence, DependencyKind, FailingDependency

_FAILING_PERCENT, _FEWEST_FAILED_CALLS = 5, 3


def read_dependencies(engine: Engine) -> list[DependencyEvidence]:
    """Every application's dependencies, most failed calls first."""
    found = []
    for row in engine.dicts("dependencies/rows"):
        times = row.pop("first_failed_ms"), row.pop("last_failed_ms")
        first, last = (None if each is None else format_epoch_ms(each) for each in times)
        tool, failed_through_tool = row.pop("tool"), row.pop("failed_through_tool")
        found.append(DependencyEvidence(Dependency(**row), first, last, tool, failed_through_tool))
    return found


def needs_attention(dependency: Dependency) -> bool:
    failed = dependency.failed_calls
    return failed >= _FEWEST_FAILED_CALLS and 100 * failed >= _FAILING_PERCENT * dependency.calls


def failing_dependencies(evidence: Sequence[DependencyEvidence]) -> list[FailingDependency]:
    """Each once, however many applications call it, with the most failed calls first.

    A failing tool goes under the database, queue or host behind it, if that accounts for half of the tool's failures.
    """
    failing = [each for each in evidence if needs_attention(each.dependency)]
    tools = {(each.application, each.dependency.name): each for each in failing if each.dependency.kind == "tool"}
    behind: dict[Dependency, Dependency] = {}
    for each in failing:
        tool = tools.get((each.application, each.tool or ""))
        if tool and 2 * each.failed_through_tool >= tool.dependency.failed_calls:
            behind.setdefault(tool.dependency, each.dependency)
    groups: defaultdict[tuple[DependencyKind, str], list[DependencyEvidence]] = defaultdict(list)
    for each in failing:
        if each.dependency not in behind:
            groups[each.dependency.kind, each.dependency.name].append(each)
    told = [
        FailingDependency(
            kind,
            name,
            uses=[each.dependency for each in group],
            tools=[tool for tool, peer in behind.items() if (peer.kind, peer.name) == (kind, name)],
            first_failed_at=min(each.first_failed_at or "" for each in group),
            last_failed_at=max(each.last_failed_at or "" for each in group),
        )
        for (kind, name), group in groups.items()
    ]
    return sorted(told, key=lambda each: -each.failed_calls)
