"""Judges the values of the gate's keys in the settings file, which `common/config.py` has read."""

from datetime import date

from meshhub.analysis.federation import INCOMPATIBLE_SCHEMA, MISSING_TARGET
from meshhub.common.config import Config, Table, TypedFloat, faults_of
from meshhub.common.errors import UsageError
from meshhub.common.settings import parse_moment
from meshhub.gate import findings
from meshhub.gate.policy import Acceptance, Limits, Policy, read_limit

# What may be accepted, and the keys that tell one such finding from the next.
_TOLD_APART_BY = {
    INCOMPATIBLE_SCHEMA: ("contract", "message"),  # without the message, a second break would hide behind the first
    MISSING_TARGET: ("contract",),
    findings.DANGLING_CONTRACT: ("contract",),
    findings.UNCHECKED_CONTRACT: ("contract",),
    findings.UNDECLARED_SNAPSHOT: (),
    findings.UNDESCRIBED_CALLER: (),
    findings.UNDESCRIBED_VERSION: (),
}


def policy_of(config: Config) -> Policy:
    with faults_of(config.file):
        return Policy(
            config.file,
            _limits(config.limits, "limits"),
            {each: _limits(own, f"applications.{each}") for each, own in config.applications.items()},
            [_acceptance(entry, f"accept[{number}]") for number, entry in enumerate(config.accept)],
        )


def _limits(table: Table, place: str) -> Limits:
    read = {}
    for name, value in table.items():
        if type(value) not in (str, int, TypedFloat):
            raise ValueError(f'{place}.{name} is not a string or a number; "off" turns a limit off')
        try:
            read[name] = read_limit(name, str(value))
        except ValueError as error:
            raise ValueError(f"{place}.{name} {error}") from None
    return read


def _acceptance(table: Table, place: str) -> Acceptance:
    entry = dict(table)
    expires = entry.pop("expires", None)
    for key, value in entry.items():
        if not (isinstance(value, str) and value.strip()):
            raise ValueError(f"{place}.{key} is not a string with something in it")
    code = entry.get("code", "")
    for key in ("code", "application", *_TOLD_APART_BY.get(code, ()), "reason"):
        if key not in entry:
            raise ValueError(f"{place} has no {key}")
    if code not in _TOLD_APART_BY:
        raise ValueError(f"{place}.code {code[:60]!r} is not one of {', '.join(_TOLD_APART_BY)}")
    if not isinstance(expires, str | date | None):
        raise ValueError(f"{place}.expires is not a date such as 2026-10-16")
    try:
        moment = parse_moment(expires, f"{place}.expires")
    except UsageError as error:
        raise ValueError(error.message) from None
    return Acceptance(code, entry["application"], entry.get("contract"), entry.get("message"), entry["reason"], moment)
