"""Describes the inputs of a reading: its files, its window and its narrowing."""

from meshhub.common.settings import Settings
from meshhub.common.value import Value


class InputFile(Value, frozen=True):
    """One file that was read. `count` is the number of its records or spans, or 1 for a document such as a snapshot."""

    file: str
    kind: str
    count: int
    skipped_lines: int | None = None


class Window(Value, frozen=True):
    """The period of `--since` and `--until`. It keeps what started at or after `since`, and before `until`."""

    since: str | None = None
    until: str | None = None

    def __str__(self) -> str:
        bounds = (self.since and f"from {self.since}", self.until and f"before {self.until}")
        return "executions that started " + " and ".join(filter(None, bounds))


class Narrowing(Value, frozen=True):
    """What `--tenant`, `--application`, `--team` and `--where` asked for.

    `applications` includes the teams' members.
    """

    tenants: list[str] | None = None
    applications: list[str] | None = None
    teams: list[str] | None = None
    where: list[str] | None = None

    def __str__(self) -> str:
        named = {"tenant": self.tenants, "team": self.teams, "application": self.applications}
        names = [f"{noun}{'s' * (len(each) > 1)} {', '.join(each)}" for noun, each in named.items() if each]
        return " · ".join(names + ([f"requests where {', '.join(self.where)}"] if self.where else []))


def narrowing_of(settings: Settings) -> Narrowing | None:
    asked = (settings.tenants, settings.focus, settings.teams, list(map(str, settings.conditions)))
    names = [list(each or ()) or None for each in asked]
    return Narrowing(*names) if any(names) else None


def chosen_by(settings: Settings) -> str | None:
    """Describes the options, other than the window, that leave executions out. Returns None if there are none."""
    ways = [settings.environment is not None and f"the environment {settings.environment}", narrowing_of(settings)]
    return " · ".join(str(each) for each in ways if each) or None


class Inputs(Value, frozen=True):
    """What was read. `describe` counts snapshots, `records` executions, and `duplicates` their extra copies."""

    describe: int
    eval_runs: int
    records: int
    duplicates: int
    files: list[InputFile]
    window: Window | None = None
    skipped_lines: int | None = None
    passed_over: list[str] | None = None  # The files under the paths that were not read.
    narrowing: Narrowing | None = None
    in_flight: int | None = None  # Traces left out because they are still arriving in a file that is being written.
    housekeeping: int | None = None  # Health checks, listings and the like, which are left out.
    interfaces: int | None = None  # The number of tool lists and agent cards.


class Described(Value, frozen=True):
    """The application and the version that one snapshot describes, and its file."""

    name: str
    version: str
    file: str
