"""The gate's policy: limits, accepted problems and deployed versions, read from the settings and the flags.

An application's own limit overrides the general one. `common/config.py` reads the settings file, and this module
validates the gate's values in it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from typing import NamedTuple, Self

from meshhub.common.config import Config, Table, TypedFloat, faults_of
from meshhub.common.errors import UsageError
from meshhub.common.settings import SharedNames, by_full_name, parse_moment
from meshhub.contracts import interface_changes
from meshhub.contracts.federation import INCOMPATIBLE_SCHEMA, MISSING_TARGET
from meshhub.gate import findings
from meshhub.gate.measures import MEASURES

OFF = "off"
Limits = Mapping[str, float | None]  # Each limit by its name. `None` means that it is turned off.


class Acceptance(NamedTuple):
    code: str
    application: str
    contract: str | None
    message: str | None
    reason: str
    expires: datetime | None
    ceiling: float | None = None


@dataclass(frozen=True)
class Policy:
    file: str | None = None
    limits: Limits = field(default_factory=dict)
    applications: Mapping[str, Limits] = field(default_factory=dict)
    acceptances: Sequence[Acceptance] = ()
    versions: Mapping[str, str] = field(default_factory=dict)  # The deployed version of each application.
    shared_names: SharedNames = field(default_factory=dict)

    @property
    def is_empty(self) -> bool:
        return not (self.limits or any(self.applications.values()) or self.acceptances or self.versions)

    def with_flags(self, flags: Mapping[str, str | None]) -> Self:
        """Applies the flags. A flag replaces the general limit of the settings, but not an application's own."""
        limits = dict(self.limits)
        for name, text in flags.items():
            try:
                limits |= {} if text is None else {name: read_limit(name, text)}
            except ValueError as error:
                raise UsageError("usage.option-value", f"--{name} {error}") from None
        return replace(self, limits=limits)

    def with_full_names(self, shared: SharedNames) -> Self:
        """Gives the limits under a shared name to each application that shares it, unless it sets its own."""
        limits = {
            full: {**self.applications.get(name, {}), **self.applications.get(full, {})}
            for name in self.applications.keys() & shared.keys()
            for full in shared[name]
        }
        return replace(self, applications=by_full_name(self.applications, shared) | limits, shared_names=shared)

    def limits_of(self, application: str) -> dict[str, float]:
        own = {**self.limits, **self.applications.get(application, {})}
        return {name: limit for name in MEASURES if (limit := own.get(name)) is not None}


def read_limit(name: str, text: str) -> float | None:
    """Parses a limit, or "off" as `None`. A `ValueError` quotes the text and says what is wrong with it."""
    try:
        return None if text.strip().lower() == OFF else MEASURES[name].read(text)
    except ValueError as error:
        raise ValueError(f"{text[:40]!r} {error}") from None


# The codes that may be accepted, each with the further keys that its `[[accept]]` entry must have.
_REQUIRED_KEYS = {
    INCOMPATIBLE_SCHEMA: ("contract", "message"),  # Without the message, a second break would be accepted too.
    MISSING_TARGET: ("contract",),
    findings.DANGLING_CONTRACT: ("contract",),
    findings.UNCHECKED_CONTRACT: ("contract",),
    findings.UNCHECKED_SCHEMA: ("contract", "message"),
    findings.VERSION_NOT_BUMPED: ("contract",),
    interface_changes.REMOVED: ("contract",),
    interface_changes.INCOMPATIBLE_INPUT: ("contract",),
    interface_changes.INCOMPATIBLE_OUTPUT: ("contract",),
    interface_changes.LESS_SAFE: ("contract",),
    interface_changes.NARROWED: (),  # a finding about the whole card has no contract
    findings.UNDECLARED_SNAPSHOT: (),
    findings.UNDESCRIBED_CALLER: (),
    findings.UNDESCRIBED_VERSION: (),
    **{f"check.{name}": ("ceiling", "expires") for name in MEASURES},  # Without both, the limit would simply be off.
}


def policy_of(config: Config) -> Policy:
    with faults_of(config.file):
        return Policy(
            config.file,
            _limits(config.limits, "limits"),
            {each: _limits(own, f"applications.{each}") for each, own in config.applications.items()},
            [_acceptance(entry, f"accept[{number}]") for number, entry in enumerate(config.accept)],
            {each: _version(own["version"], each) for each, own in config.applications.items() if "version" in own},
        )


def _version(value: object, application: str) -> str:
    if not (isinstance(value, str) and value.strip()):
        raise ValueError(f'applications.{application}.version is not a string such as "1.9.0"')
    return value.strip()


def _limits(table: Table, place: str) -> Limits:
    return {name: _limit(name, value, f"{place}.{name}") for name, value in table.items() if name != "version"}


def _limit(name: str, value: object, place: str) -> float | None:
    if type(value) not in (str, int, TypedFloat):
        raise ValueError(f'{place} is not a string or a number; "off" turns a limit off')
    try:
        return read_limit(name, str(value))
    except ValueError as error:
        raise ValueError(f"{place} {error}") from None


def _ceiling(table: Table, place: str) -> float | None:
    if (name := table["code"].removeprefix("check.")) not in MEASURES:
        if "ceiling" in table:
            raise ValueError(f"{place}.ceiling is only for the check.max-… codes")
        return None
    if (ceiling := _limit(name, table["ceiling"], f"{place}.ceiling")) is None:
        raise ValueError(f"{place}.ceiling cannot be off: turn the limit off under [applications.NAME]")
    return ceiling


def _acceptance(table: Table, place: str) -> Acceptance:
    entry = {key: value for key, value in table.items() if key not in ("expires", "ceiling")}
    expires = table.get("expires")
    for key, value in entry.items():
        if not (isinstance(value, str) and value.strip()):
            raise ValueError(f"{place}.{key} is not a string with something in it")
    code = entry.get("code", "")
    for key in ("code", "application", *_REQUIRED_KEYS.get(code, ()), "reason"):
        if key not in table:
            raise ValueError(f"{place} has no {key}")
    if code not in _REQUIRED_KEYS:
        raise ValueError(f"{place}.code {code[:60]!r} is not one of {', '.join(_REQUIRED_KEYS)}")
    if not isinstance(expires, str | date | None):
        raise ValueError(f"{place}.expires is not a date such as 2026-10-16")
    try:
        moment = parse_moment(expires, f"{place}.expires")
    except UsageError as error:
        raise ValueError(error.message) from None
    names = (code, entry["application"], entry.get("contract"), entry.get("message"))
    return Acceptance(*names, entry["reason"], moment, _ceiling(table, place))
