"""Judges the values of the gate's keys in the settings file, which `common/config.py` has read."""

from datetime import date

from meshhub.common.config import Config, Table, TypedFloat, faults_of
from meshhub.common.errors import UsageError
from meshhub.common.settings import parse_moment
from meshhub.contracts import interface_changes
from meshhub.contracts.federation import INCOMPATIBLE_SCHEMA, MISSING_TARGET
from meshhub.gate import findings
from meshhub.gate.measures import MEASURES
from meshhub.gate.policy import Acceptance, Limits, Policy, read_limit

# What may be accepted, and the keys that tell one such finding from the next.
_TOLD_APART_BY = {
    INCOMPATIBLE_SCHEMA: ("contract", "message"),  # without the message, a second break would hide behind the first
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
    **{f"check.{name}": ("ceiling", "expires") for name in MEASURES},  # or it would be a limit turned off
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
    for key in ("code", "application", *_TOLD_APART_BY.get(code, ()), "reason"):
        if key not in table:
            raise ValueError(f"{place} has no {key}")
    if code not in _TOLD_APART_BY:
        raise ValueError(f"{place}.code {code[:60]!r} is not one of {', '.join(_TOLD_APART_BY)}")
    if not isinstance(expires, str | date | None):
        raise ValueError(f"{place}.expires is not a date such as 2026-10-16")
    try:
        moment = parse_moment(expires, f"{place}.expires")
    except UsageError as error:
        raise ValueError(error.message) from None
    names = (code, entry["application"], entry.get("contract"), entry.get("message"))
    return Acceptance(*names, entry["reason"], moment, _ceiling(table, place))
