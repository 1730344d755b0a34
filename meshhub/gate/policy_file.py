"""Reads the gate's TOML. Whatever it does not understand is refused, since a limit that is ignored looks green."""

import re
import tomllib
from collections.abc import Collection
from datetime import date
from pathlib import Path
from typing import Any

from meshhub.analysis.federation import INCOMPATIBLE_SCHEMA, MISSING_TARGET
from meshhub.common import limits
from meshhub.common.errors import InputError, UsageError
from meshhub.common.settings import parse_moment
from meshhub.common.small_files import read_small_text
from meshhub.common.text import well_formed
from meshhub.gate import findings
from meshhub.gate.measures import MEASURES
from meshhub.gate.policy import Acceptance, Limits, Policy, read_limit
from meshhub.report.text.wording import did_you_mean

_BARE_UNIT = re.compile(r"= *(\$|[0-9.]+ *[%a-z])")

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


def read_policy(path: str) -> Policy:
    name = well_formed(path)
    try:
        return _policy(_document(path, name), name)
    except UnicodeDecodeError:
        fault = "is not UTF-8: save it as UTF-8"
    except RecursionError:
        fault = "nests too deeply"
    except ValueError as error:
        fault = str(error)
    raise InputError("check.config", f"{name}: {fault[:500]}")


def _document(path: str, name: str) -> dict[str, Any]:
    text = read_small_text(Path(path), name, limits.GATE_CONFIG_BYTES)
    try:
        return tomllib.loads(text, parse_float=_Decimals)
    except tomllib.TOMLDecodeError as error:
        # The line is quoted, since the cause may be a character that an editor does not show.
        place = re.search(r"at line (\d+), column \d+\)$", str(error))
        line = text.split("\n")[int(place[1]) - 1 if place else -1]
        advice = '; a value with a unit needs quotes, as in "5%"' if _BARE_UNIT.search(line) else ""
        raise ValueError(f"is not TOML: {error}: {line[:120]!r}{advice}") from None


class _Decimals:
    """A float as it was typed, so that it is judged as a flag's text is."""

    def __init__(self, text: str) -> None:
        self.text = text.replace("_", "")

    def __str__(self) -> str:
        return self.text


def _policy(document: dict[str, Any], name: str) -> Policy:
    for key in sorted(document.keys() & MEASURES.keys()):
        raise ValueError(f"{key} belongs under [limits] or [applications.NAME]")
    _table(document, "the file", ("limits", "applications", "accept"))
    accepted = document.get("accept", [])
    if not isinstance(accepted, list):
        raise ValueError("accept is not a list of tables: begin each with [[accept]]")
    applications = _table(document.get("applications", {}), "applications")
    return Policy(
        name,
        _limits(document.get("limits", {}), "limits"),
        {each: _limits(own, f"applications.{each}") for each, own in applications.items()},
        [_acceptance(entry, f"accept[{number}]") for number, entry in enumerate(accepted)],
    )


def _table(value: Any, place: str, keys: Collection[str] | None = None) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{place} is not a table")
    for key in value:
        if keys is not None and key not in keys:
            is_dotted = place.startswith("applications.") and isinstance(value[key], dict)
            advice = "; a name with a dot needs quotes" if is_dotted else f"; it takes {', '.join(keys)}"
            raise ValueError(f"{place} has an unknown key, {key[:60]!r}{did_you_mean(key, keys) or advice}")
    return value


def _limits(table: Any, place: str) -> Limits:
    read = {}
    for name, value in _table(table, place, MEASURES).items():
        if type(value) not in (str, int, _Decimals):
            raise ValueError(f'{place}.{name} is not a string or a number; "off" turns a limit off')
        try:
            read[name] = read_limit(name, str(value))
        except ValueError as error:
            raise ValueError(f"{place}.{name} {error}") from None
    return read


def _acceptance(entry: Any, place: str) -> Acceptance:
    expires = _table(entry, place, Acceptance._fields).pop("expires", None)
    for key, value in entry.items():
        if not (isinstance(value, str) and value.strip()):
            raise ValueError(f"{place}.{key} is not a string with something in it")
    code = entry.get("code")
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
