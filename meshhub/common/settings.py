"""The checked settings of one run. The library and the command line share them, so both refuse the same things."""

import dataclasses
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from typing import TypeVar

from meshhub.common import limits
from meshhub.common.config import Config
from meshhub.common.dimensions import Condition
from meshhub.common.errors import UsageError
from meshhub.common.machine import container_memory, usable_cores
from meshhub.common.quantities import read_milliseconds
from meshhub.common.text import no_such_name
from meshhub.common.times import format_time, parse_time, to_epoch_us

Moment = str | date | datetime

_SIZE = re.compile(r"(\d{1,15}(?:\.\d+)?) ?([kmgt]?)(i?)b?", re.IGNORECASE | re.ASCII)
_TIME_AGO = re.compile(r"-?([0-9.,]+ *[a-z]+)(?: ago)?", re.IGNORECASE)
_LEAST_MEMORY = 256 * 10**6
_MOST_THREADS = 1024

SharedNames = Mapping[str, Sequence[str]]  # Maps a short name to the full names of those that share it.
Item = TypeVar("Item")


@dataclass(frozen=True)
class Settings:
    since: datetime | None = None
    until: datetime | None = None
    now: datetime = field(default_factory=lambda: datetime.now(UTC))
    config: Config = field(default_factory=Config)
    environment: str | None = None
    tenants: Sequence[str] = ()
    conditions: Sequence[Condition] = ()
    applications: Sequence[str] = ()
    teams: Sequence[str] = ()
    exclude: Sequence[str] = ()
    set_aside: Sequence[str] = ()  # Files that must not be read as inputs, even if the paths lead to them.
    outputs: Sequence[str] = ()  # The files that this run writes.
    skip_bad_lines: bool = False
    follows_files: bool = False  # Whether any file may still be growing, and is read up to its last whole line.
    cache: bool = True
    memory_bytes: int | None = None
    threads: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.since and self.until and self.since >= self.until:
            raise _bad("--since", f"{format_time(self.since)} is not before --until {format_time(self.until)}")
        if self.memory_bytes is not None and self.memory_bytes < _LEAST_MEMORY:
            raise _bad("--memory-limit", "must be at least 256MB")
        if self.threads is not None and not 1 <= self.threads <= _MOST_THREADS:
            raise _bad("--threads", f"must be from 1 to {_MOST_THREADS}")
        if self.scheduler is not None and not self.cache:
            raise _bad("--scheduler", "needs the cache folder, where the workers leave their parts; drop --no-cache")

    def require_known_teams(self) -> None:
        """Refuses an unknown `--team`. Call it after adding remembered settings, since those may name the teams."""
        if self.teams and not self.config.teams:
            raise _bad("--team", 'needs --config, with team = "NAME" under each [applications.NAME]')
        for team in self.teams:
            if fault := no_such_name("--team", team, set(self.config.teams.values())):
                raise UsageError("usage.option-value", fault)

    def window_reaches(self, first_us: int, last_us: int) -> bool:
        """Whether `--since` and `--until` keep any moment from `first_us` to `last_us`, in microseconds since 1970."""
        is_too_early = self.since and last_us < to_epoch_us(self.since)
        is_too_late = self.until and first_us >= to_epoch_us(self.until)
        return not (is_too_early or is_too_late)

    @property
    def focus(self) -> list[str] | None:
        """The sorted applications that `--application` and `--team` choose, or None to report on all."""
        return sorted(set(self.applications).union(*map(self.config.members_of, self.teams))) or None

    @property
    def thread_count(self) -> int:
        return self.threads or usable_cores()

    @property
    def memory_budget(self) -> int | None:
        """The bytes of memory to stay within: `--memory-limit`, or else the container's limit, or else None."""
        limit = self.memory_bytes or container_memory()
        return limit and max(limit, _LEAST_MEMORY)


def parse_moment(value: Moment | None, option: str, now: datetime | None = None) -> datetime | None:
    """Parses a time or a date, which means midnight UTC. Given `now`, a duration such as `7d` counts back from it."""
    if value is None:
        return None
    text = value if isinstance(value, str) else value.isoformat()
    if now and (ago := _TIME_AGO.fullmatch(text.strip())):
        try:
            return now - timedelta(milliseconds=read_milliseconds(ago[1]))
        except ValueError as error:
            raise _bad(option, f"{text!r} {error}") from None
        except OverflowError:
            raise _bad(option, f"{text!r} reaches back before the year 1") from None
    try:
        return datetime.combine(date.fromisoformat(text), time(), UTC)
    except ValueError:
        try:
            return parse_time(text)
        except ValueError as error:
            raise _bad(option, f"{text!r} {error}, or a date such as 2026-10-16") from None


def parse_size(value: str | int | None, option: str) -> int | None:
    """Parses a number of bytes, or text such as `500MB` or `2GiB`."""
    if not isinstance(value, str):
        return value
    found = _SIZE.fullmatch(value.strip())
    if not found:
        raise _bad(option, f"{value!r} is not a size such as 500MB or 2GiB")
    power = " kmgt".index(found[2].lower() or " ")
    return int(float(found[1]) * (1024 if found[3] else 1000) ** power)


def parse_count(text: str, option: str) -> int | None:
    """Parses a whole number, or `all`, which gives None."""
    if text == "all":
        return None
    if not re.fullmatch(r"[0-9]{1,19}", text):
        raise _bad(option, f"takes a whole number of 0 or more, or all; not {text!r}")
    return min(int(text), limits.LARGEST_NUMBER)  # That is more than any list holds, and still fits in SQL.


def _bad(option: str, problem: str) -> UsageError:
    return UsageError("usage.option-value", f"{option} {problem}")


def by_full_name(items: Mapping[str, Item], shared: SharedNames) -> dict[str, Item]:
    """Replaces each short name among the keys with its full names. An entry under a full name takes precedence."""
    spread = {full: item for name, item in items.items() for full in shared.get(name, ())}
    return spread | {name: item for name, item in items.items() if name not in shared}


def with_full_names(settings: Settings, shared: SharedNames) -> Settings:
    """Expands short names of applications. If several namespaces each have an `api`, then `api` means all of them."""
    applications = list(by_full_name(dict.fromkeys(settings.applications), shared))
    config = dataclasses.replace(settings.config, teams=by_full_name(settings.config.teams, shared))
    return dataclasses.replace(settings, applications=applications, config=config)
