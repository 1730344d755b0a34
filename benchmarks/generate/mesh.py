"""The description of a made-up mesh. Snapshots, eval runs and records all derive from it, so they agree."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from benchmarks.generate.clock import DAY_MS, DAYS
from benchmarks.generate.draws import digest


@dataclass(frozen=True)
class Model:
    name: str
    provider: str
    usd_per_million_in: float
    usd_per_million_out: float
    typical_ms: int


# The prices and speeds are made up.
SMALL = Model("openai/gpt-4o-mini", "openrouter", 0.15, 0.6, 450)
QUICK = Model("google/gemini-2.5-flash", "openrouter", 0.3, 2.5, 350)
MEDIUM = Model("moonshotai/kimi-k2.6", "openrouter", 0.8, 3.2, 700)
LARGE = Model("anthropic/claude-sonnet-4.5", "anthropic", 3, 15, 1100)


@dataclass(frozen=True)
class Remote:
    """A workflow of an application in the mesh, called over A2A."""

    application: str
    workflow: str
    is_declared: bool = True
    timeout_share: float = 0
    timeout_days: range | None = None  # every day, if none are given


@dataclass(frozen=True)
class Foreign:
    """An A2A agent outside the mesh."""

    client: str


@dataclass(frozen=True)
class Mcp:
    """A tool of an MCP server, which is a third party's if no application is named."""

    server: str
    application: str | None = None


@dataclass(frozen=True)
class Tool:
    name: str
    share: float  # of its agent's visits
    target: Remote | Foreign | Mcp | None = None
    fee_usd: float = 0


@dataclass(frozen=True)
class Agent:
    name: str
    model: Model
    tools: tuple[Tool, ...] = ()
    failure_share: float = 0
    cached_share: float | None = None  # of each prompt; with none, some calls have half of theirs cached


@dataclass(frozen=True)
class Router:
    """Chooses one of its workflow's agents. A common input has a usual choice, missed in `noise` of its visits."""

    name: str
    common_inputs: int
    common_share: float
    noise: float


@dataclass(frozen=True)
class Workflow:
    name: str
    agents: tuple[Agent, ...]
    questions: tuple[str, ...]
    router: Router | None = None
    child: "Workflow | None" = None
    child_share: float = 1
    traffic: float = 0  # its weight among the requests that come from outside the mesh
    nightly_share: float = 0  # of all the mesh's bytes, for a batch that runs from 02:00 each night
    pause_share: float = 0
    is_exported: bool = False

    def with_children(self) -> Iterator["Workflow"]:
        yield self
        if self.child:
            yield from self.child.with_children()


@dataclass(frozen=True)
class Release:
    version: str
    day: int = 0
    has_snapshot: bool = True
    share: float = 1  # of the executions from that day on; the release before it keeps the rest
    edit: str = ""  # a change of configuration under the same version
    now_requires: Mapping[str, str] = field(default_factory=dict)  # workflow: an input field that no caller sends


@dataclass(frozen=True)
class EvalRun:
    workflow: str
    day: int
    cases: tuple[str, ...]
    unstable: tuple[str, ...] = ()


@dataclass(frozen=True)
class Incident:
    """What is different about an application's executions that start in a period. Days count from 0, in fractions."""

    from_day: float
    until_day: float = math.inf
    outage_share: float = 0  # of its agents' visits, which fail because their model is unavailable
    slowdown: float = 1
    token_growth: float = 1
    model: Model | None = None  # which all its agents use instead of their own
    is_silent: bool = False  # no request reaches it, from outside or from a caller
    failing_tool: str | None = None  # each call of it fails, and the agent answers without it
    loses_cache: bool = False
    # With any of these, it hits only the executions that match.
    region: str | None = None
    version: str | None = None
    workflow: str | None = None


_NO_INCIDENT = Incident(0)


@dataclass(frozen=True)
class Application:
    name: str
    workflows: tuple[Workflow, ...]
    releases: tuple[Release, ...]
    eval_runs: tuple[EvalRun, ...] = ()
    channel_roles: tuple[str, ...] = ()
    mcp_exports: tuple[str, ...] = ()
    saves_files: bool = True  # without them it is known only from what the others say
    clock_skew_ms: int = 0
    incidents: tuple[Incident, ...] = ()

    def incident_at(self, moment: int, **execution: str | None) -> Incident:
        """`execution` gives its region, version and workflow."""
        for incident in self.incidents:
            matches = all(getattr(incident, key) in (None, value) for key, value in execution.items())
            if matches and incident.from_day <= moment / DAY_MS < incident.until_day:
                return incident
        return _NO_INCIDENT

    def release_on(self, day: int, luck: float = 0) -> Release:
        """`luck` is from 0 to 1, and picks one of the releases that run side by side."""
        return [release for release in self.releases if release.day <= day and luck < release.share][-1]

    def config_hash(self, workflow: str, release: Release) -> str:
        return digest(f"{self.name} {workflow} {release.version}{release.edit}")


@dataclass(frozen=True)
class Mesh:
    applications: tuple[Application, ...]
    tenants: tuple[str, ...]
    tree_share: float = 1  # the most records that may be in cross-application trees
    context_characters: int = 0  # the typical size of the text that an execution retrieves
    days: int = DAYS
    regions: Mapping[str, str] = field(default_factory=dict)  # where each tenant is served
    is_brief: bool = False  # its records leave out most of what meshhub does not read

    @cached_property
    def workflows(self) -> dict[tuple[str, str], tuple[Application, Workflow]]:
        return {(owner.name, one.name): (owner, one) for owner in self.applications for one in owner.workflows}
