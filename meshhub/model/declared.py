"""What snapshots and eval runs declare, in one spelling whichever AGBoss release wrote them."""

from datetime import datetime
from typing import Any

from meshhub.common.value import Value

CHECKED_KINDS = ("a2a", "mcp")  # A contract of any other kind is listed, but never checked.


class Channel(Value, frozen=True):
    name: str
    is_role: bool | None = None


class Node(Value, frozen=True):
    name: str
    kind: str


class Tool(Value, frozen=True):
    name: str
    kind: str
    server: str | None = None


class Workflow(Value, frozen=True):
    name: str
    version: str
    config_hash: str
    nodes: list[Node]
    tools: list[Tool]


class Dto(Value, frozen=True):
    """A payload type, named by `dto` in its snapshot's `Contracts.schemas`."""

    dto: str
    schema_hash: str


class Output(Dto, frozen=True):
    """The payload with which an A2A skill answers when its workflow ends at `finish`."""

    finish: str


class UsedBy(Value, frozen=True):
    workflow: str
    tool: str


class Export(Value, frozen=True):
    """What an application offers: an A2A `skill` of a `workflow`, or an MCP `tool`. Other kinds have only `kind`."""

    kind: str
    outputs: list[Output]
    expose: str | None = None
    version: str | None = None
    skill: str | None = None
    workflow: str | None = None
    tool: str | None = None
    input: Dto | None = None


class Target(Value, frozen=True):
    """The export that an import calls. `name` is the A2A skill, or the MCP `expose`."""

    application: str
    name: str
    finishes: list[str] | None = None


class Import(Value, frozen=True):
    """What an application calls. `contract` is the A2A client, or `<server>.<tool>`; a third party has no `target`."""

    kind: str
    contract: str
    used_by: list[UsedBy]
    target: Target | None = None
    server: str | None = None
    tool: str | None = None
    input: Dto | None = None
    output: Dto | None = None


class Contracts(Value, frozen=True):
    exports: list[Export]
    imports: list[Import]
    schemas: dict[str, Any]  # the JSON Schema of each DTO, by its name


class Snapshot(Value, frozen=True):
    """The output of one `agboss describe`. `contracts` is None if it has none, or they could not be read."""

    name: str
    version: str
    file: str
    channels: list[Channel]
    workflows: list[Workflow]
    contracts: Contracts | None = None


class EvalCase(Value, frozen=True):
    name: str
    passed: int
    runs: int
    pass_at_k: bool
    pass_hat_k: bool
    is_unstable: bool


class EvalSummary(Value, frozen=True):
    """Counts a run's cases: all, those that passed at least once, every time, and only some of the times."""

    cases: int
    pass_at_k: int
    pass_hat_k: int
    unstable: int


class Chaos(Value, frozen=True):
    """Failures that were injected into an eval run."""

    rate: float
    seed: int


class EvalRun(Value, frozen=True):
    """One `agboss eval run`, in which each case ran `runs` times."""

    file: str
    suite: str
    application: str
    application_version: str
    workflow: str
    runs: int
    started_at: datetime
    ended_at: datetime
    summary: EvalSummary
    cases: list[EvalCase]
    config_hash: str | None = None
    environment: str | None = None
    chaos: Chaos | None = None
    profile: str | None = None

    @property
    def is_experiment(self) -> bool:
        """Whether it ran with injected failures or another profile, and so says nothing about what is deployed."""
        return self.chaos is not None or self.profile is not None


class Suite(Value, frozen=True):
    """The latest run of a suite."""

    suite: str
    workflow: str
    file: str
    ended_at: str
    cases: int
    pass_at_k: int
    pass_hat_k: int
    unstable: int
    runs: int

    @property
    def always_passes(self) -> bool:
        """Whether every case passed every time."""
        return self.pass_hat_k >= self.cases
