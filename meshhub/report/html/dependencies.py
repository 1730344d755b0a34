"""Each dependency once, with the calls of all the applications that use it."""

from collections import defaultdict

from meshhub.analysis.dependencies import needs_attention
from meshhub.dataset import Dataset
from meshhub.model.dependencies import Dependency, SharedDependency
from meshhub.report.links import anchor

_KINDS = ("database", "queue", "host", "model", "tool")  # in the order in which they get room on the map


class Used(SharedDependency, frozen=True):
    """A dependency and its use by each application, sorted by failed calls and then by calls."""

    @property
    def anchor(self) -> str:
        return anchor("dependency", self.kind, self.name)

    @property
    def p95_duration_ms(self) -> int | None:
        return max((each.p95_duration_ms for each in self.uses if each.p95_duration_ms is not None), default=None)

    @property
    def failing_in(self) -> list[str]:
        return [each.application for each in self.uses if needs_attention(each)]


def dependencies_of(dataset: Dataset) -> list[Used]:
    """The dependencies, sorted by failures that need attention, then by kind, then by number of users."""
    groups: defaultdict[tuple[str, str], list[Dependency]] = defaultdict(list)
    for each in sorted(dataset.dependencies, key=lambda each: (-each.failed_calls, -each.calls, each.application)):
        groups[each.kind, each.name].append(each)
    return sorted((Used(*key, uses) for key, uses in groups.items()), key=_rank)


def _rank(used: Used) -> tuple[int, int, int, int, str]:
    return (
        -used.failed_calls if used.failing_in else 0,
        _KINDS.index(used.kind),
        -len(used.uses),
        -used.calls,
        used.name,
    )
