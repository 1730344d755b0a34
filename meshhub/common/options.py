"""The options of every command that reads a hub, which are also the keywords of `load`, as the user gave them.

To add one, give it a field here, a place in `Settings`, and a keyword of `load`. The command line follows the field.
"""

import io
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from meshhub.common.config import Config, read_config
from meshhub.common.dimensions import parse_condition
from meshhub.common.errors import UsageError
from meshhub.common.settings import Moment, Settings, parse_moment, parse_size
from meshhub.common.text import well_formed

Names = str | Sequence[str]

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


def _flag(name: str, metavar: str | None, words: str) -> dict[str, str | None]:
    """Describes a field's flag. Without a `metavar` the flag is a switch. A field that defaults to `()` can repeat."""
    return {"flag": name, "metavar": metavar, "help": words}


@dataclass(frozen=True)
class Options:
    since: Moment | None = field(
        default=None,
        metadata=_flag(
            "--since", "TIME", "Only executions that started then or later: a time, a date (UTC midnight), or 7d ago."
        ),
    )
    until: Moment | None = field(
        default=None, metadata=_flag("--until", "TIME", "Only executions that started before then.")
    )
    now: Moment | None = field(
        default=None,
        metadata=_flag(
            "--now", "TIME", "The time that 7d or 36h count back from, and for ages and expiry. Default: the clock."
        ),
    )
    config: str | os.PathLike[str] | None = field(
        default=None,
        metadata=_flag("--config", "FILE", "Teams, prices, and the gate's limits and accepted problems, in TOML."),
    )
    environment: str | None = field(
        default=None,
        metadata=_flag("--environment", "NAME", "Of traces, only those of this deployment.environment.name."),
    )
    tenant: Names = field(default=(), metadata=_flag("--tenant", "ID", "Only this tenant's executions. Repeatable."))
    where: Names = field(
        default=(),
        metadata=_flag(
            "--where",
            "KEY=VALUE",
            "Only the requests with this value of a dimension, or with KEY!=VALUE those without. Repeatable.",
        ),
    )
    application: Names = field(
        default=(),
        metadata=_flag("--application", "NAME", "Report on this application and what touches it. Repeatable."),
    )
    team: Names = field(
        default=(),
        metadata=_flag("--team", "NAME", "Report on this team's applications, as --config assigns them. Repeatable."),
    )
    exclude: Names = field(
        default=(), metadata=_flag("--exclude", "GLOB", "Leave out matching files and folders. Repeatable.")
    )
    skip_bad_lines: bool = field(
        default=False,
        metadata=_flag("--skip-bad-lines", None, "Skip lines that cannot be read, and say how many."),
    )
    cache: bool = field(default=True, metadata=_flag("--no-cache", None, "Keep nothing on disk after the run."))
    memory_limit: str | int | None = field(
        default=None,
        metadata=_flag(
            "--memory-limit",
            "SIZE",
            "The most memory to use, such as 1GB. Past it, queries spill to a temporary folder.",
        ),
    )
    threads: int | None = field(
        default=None, metadata=_flag("--threads", "N", "How many threads to use. Default: one for each core.")
    )
    scheduler: str | None = field(
        default=None, metadata=_flag("--scheduler", "ADDRESS", "Parse and resolve the inputs on this Dask cluster.")
    )

    @cached_property
    def settings(self) -> Settings:
        """Checks the options and parses them into `Settings`. The clock and the settings file are read only once."""
        now = parse_moment(self.now, "--now") or datetime.now(UTC)
        return Settings(
            since=parse_moment(self.since, "--since", now),
            until=parse_moment(self.until, "--until", now),
            now=now,
            config=Config() if self.config is None else read_config(self.config),
            environment=self.environment,
            tenants=_distinct(self.tenant),
            conditions=sorted(set(map(parse_condition, _distinct(self.where)))),
            applications=_distinct(self.application),
            teams=_distinct(self.team),
            exclude=_names(self.exclude),
            skip_bad_lines=self.skip_bad_lines,
            cache=self.cache,
            memory_bytes=parse_size(self.memory_limit, "--memory-limit"),
            threads=self.threads,
            scheduler=self.scheduler,
        )


def _names(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _distinct(names: Names | None) -> list[str]:
    return sorted(set(map(well_formed, _names(() if names is None else names))))


def listed(*given: Paths) -> list[str]:
    """Accepts paths as a Python program gives them, one at a time or in lists, and returns one list of strings."""
    groups: list[Any] = [each if _is_a_list(each) else [each] for each in given]
    paths = [path for group in groups for path in group]
    for path in paths:
        if not isinstance(path, str | os.PathLike):
            raise UsageError("usage.option-value", f"a path is a string or a Path, not a {type(path).__name__}")
    return [os.fspath(path) for path in paths]


def _is_a_list(given: Any) -> bool:
    """Whether this is a collection of paths. A DataFrame and an open file are iterable too, but are not that."""
    return isinstance(given, Iterable) and not (isinstance(given, str | bytes | io.IOBase) or hasattr(given, "columns"))
