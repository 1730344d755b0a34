"""What applications call besides each other: models, tools, databases, queues and hosts."""

from typing import Literal, NamedTuple

import msgspec

from meshhub.common.value import Value

DependencyKind = Literal["model", "tool", "database", "queue", "host"]


class Dependency(Value, frozen=True, kw_only=True):
    """One application's calls of one dependency. A call can fail without failing its execution."""

    application: str
    kind: DependencyKind
    name: str
    calls: int
    failed_calls: int
    p95_duration_ms: int | None = None

    @property
    def failure_rate(self) -> float:
        return self.failed_calls / self.calls


class DependencyEvidence(NamedTuple):
    """When a dependency's calls failed. `tool` made the most of the failed calls, namely `failed_through_tool`."""

    dependency: Dependency
    first_failed_at: str | None
    last_failed_at: str | None
    tool: str | None
    failed_through_tool: int

    @property
    def application(self) -> str:
        return self.dependency.application


class SharedDependency(msgspec.Struct, frozen=True):
    """One dependency with the calls of several applications. `uses` has one entry for each, most failed calls first."""

    kind: str
    name: str
    uses: list[Dependency]

    @property
    def applications(self) -> list[str]:
        return [each.application for each in self.uses]

    @property
    def calls(self) -> int:
        return sum(each.calls for each in self.uses)

    @property
    def failed_calls(self) -> int:
        return sum(each.failed_calls for each in self.uses)


class FailingDependency(SharedDependency, frozen=True):
    """A dependency that needs attention. Its `uses` are only those of the applications in which it does.

    `tools` are the tools that fail because this dependency does. They are reported with it and not by themselves.
    """

    tools: list[Dependency]
    first_failed_at: str
    last_failed_at: str

    def covers(self, application: str, name: str | None) -> bool:
        """Whether reporting this dependency already reports the failures of `name` in `application`."""
        return any((each.application, each.name) == (application, name) for each in (*self.uses, *self.tools))
