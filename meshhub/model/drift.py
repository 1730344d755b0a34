"""Drift: the differences between what snapshots declare and what records show."""

import msgspec

from meshhub.common.value import Value
from meshhub.model.declared import UsedBy
from meshhub.model.interfaces import Caller


class Route(Value, frozen=True, kw_only=True):
    """The calls from one workflow's tool to an application. `tool` is `None` where only a receiver saw them."""

    from_: str = msgspec.field(name="from")
    to: str
    workflow: str
    tool: str | None = None
    calls: int
    failed_calls: int
    last_seen_at: str


class UnusedContract(Value, frozen=True):
    """A declared edge that no record shows, although its consumer exported records."""

    from_: str = msgspec.field(name="from")
    to: str
    kind: str
    contract: str
    target: str
    used_by: list[UsedBy]


class UnusedExport(Value, frozen=True):
    """An export that no snapshot imports and no record shows called. `name` is the A2A skill or the MCP tool.

    `unexplained_calls` reached its application under no contract and left no record there, so any of them may have been
    for it.
    """

    application: str
    kind: str
    name: str
    expose: str | None = None
    unexplained_calls: int | None = None


class UndescribedVersion(Value, frozen=True):
    """A version that ran but has no snapshot. `described` holds the versions that have one, lowest first."""

    application: str
    version: str
    described: list[str]
    executions: int
    eval_runs: int
    last_seen_at: str


class UndescribedConfig(Value, frozen=True):
    """A `configHash` that no snapshot of the application gives to the workflow."""

    application: str
    workflow: str
    config_hash: str
    executions: int
    eval_runs: int
    last_seen_at: str


class UnlistedTool(Value, frozen=True):
    """A tool that was called, and is not in its application's deployed tool list. `calls` include untraced callers'."""

    application: str
    tool: str
    calls: int
    last_seen_at: str
    callers: list[Caller]


class Drift(Value, frozen=True):
    """All the drift that was found.

    `unchecked_calls` do not count as drift. Their callers have no readable contracts to compare them with.
    """

    undeclared_calls: list[Route]
    unused_contracts: list[UnusedContract]
    unused_exports: list[UnusedExport]
    undescribed_versions: list[UndescribedVersion]
    undescribed_configs: list[UndescribedConfig]
    unchecked_calls: list[Route]
    unlisted_tools: list[UnlistedTool] | None = None  # None unless a tool list is among the inputs.

    @property
    def count(self) -> int:
        """How many findings there are."""
        unused = len(self.unused_contracts) + len(self.unused_exports)
        undeclared = len(self.undeclared_calls) + len(self.unlisted_tools or ())
        return undeclared + unused + len(self.undescribed_versions) + len(self.undescribed_configs)
