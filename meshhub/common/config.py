"""Reads the file that `--config` names: teams, prices, how spans are read, and the gate's limits and acceptances.

Every command refuses a key that it does not know, since a setting that is ignored looks as if it held. The values of
the gate's keys are judged by the gate.
"""

import contextlib
import copy
import dataclasses
import json
import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from typing import Any, NamedTuple

from meshhub.common import limits
from meshhub.common.errors import InputError
from meshhub.common.small_files import line_at_fault, read_small_text
from meshhub.common.span_settings import SECTIONS, SpanSettings, read_span_settings
from meshhub.common.text import did_you_mean, well_formed
from meshhub.common.times import parse_time

LIMIT_KEYS = (
    "max-failure-rate", "max-p95", "max-daily-spend", "max-lost-pass-hat-k", "max-undeclared-calls", "max-record-age",
    "max-dependency-failure-rate",
)  # fmt: skip
_LASTING_APPLICATION_KEYS = ("team", "pass-through")
APPLICATION_KEYS = (*LIMIT_KEYS, "team", "version", "pass-through")
ACCEPT_KEYS = ("code", "application", "contract", "message", "reason", "expires", "ceiling")
_PRICE_KEYS = ("input", "output", "cache-read", "cache-write")

_BARE_UNIT = re.compile(r"= *(\$|[0-9.]+ *[%a-z])")
_PRICE = re.compile(r"\$?([0-9]{1,9}(?:\.[0-9]*)?|\.[0-9]+)")

Table = Mapping[str, Any]

_WITH_NAMED_TABLES = ("applications", "prices")  # These hold one table for each name, as in `[prices.MODEL]`.


class Price(NamedTuple):
    """A model's price in dollars for a million tokens, or None where the file gives none.

    It applies from `since` on, or at all times if that is None.
    """

    input: float
    output: float | None
    cache_read: float | None
    cache_write: float | None
    since: datetime | None = None


class TypedFloat:
    """A TOML float that keeps the text that was typed, so that it is checked just as a flag's text is."""

    def __init__(self, text: str) -> None:
        self.text = text.replace("_", "")

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Config:
    """The content of the settings file.

    `limits`, `applications` and `accept` are the gate's tables. Only their keys are checked here, and not their values.
    """

    file: str | None = None
    teams: Mapping[str, str] = field(default_factory=dict)  # The team of each application.
    prices: Mapping[str, Sequence[Price]] = field(default_factory=dict)  # The prices of each model, oldest first.
    limits: Table = field(default_factory=dict)
    applications: Mapping[str, Table] = field(default_factory=dict)
    accept: tuple[Table, ...] = ()
    pass_through: tuple[str, ...] = ()  # The applications that are only proxies.
    spans: SpanSettings = SpanSettings()  # noqa: RUF009 (it is a tuple)
    lower_is_better: tuple[str, ...] = ()  # The names of the scores for which a lower value is better.
    lasting: Table = field(default_factory=dict)  # The tables that a history or an export remembers, as JSON.

    @property
    def is_only_for_the_gate(self) -> bool:
        return not (self.teams or self.prices or self.pass_through or self.lower_is_better or any(self.spans))

    def members_of(self, team: str) -> list[str]:
        return sorted(application for application, own in self.teams.items() if own == team)


def read_config(path: str | os.PathLike[str]) -> Config:
    name = well_formed(os.fspath(path))
    with faults_of(name):
        return config_of(_document(os.fspath(path), name), name)


@contextlib.contextmanager
def faults_of(file: str | None) -> Iterator[None]:
    """Reports a `ValueError` as a fault of this settings file."""
    try:
        yield
    except UnicodeDecodeError:
        fault = "is not UTF-8: save it as UTF-8"
    except RecursionError:
        fault = "nests too deeply"
    except ValueError as error:
        fault = str(error)
    else:
        return
    raise InputError("check.config", f"{file}: {fault[:500]}")


def _document(path: str, name: str) -> dict[str, Any]:
    import tomllib

    text = read_small_text(path, name, limits.GATE_CONFIG_BYTES)
    try:
        return tomllib.loads(text, parse_float=TypedFloat)
    except tomllib.TOMLDecodeError as error:
        line = line_at_fault(error, text)
        advice = '; a value with a unit needs quotes, as in "5%"' if _BARE_UNIT.search(line) else ""
        raise ValueError(f"is not TOML: {error}: {line!r}{advice}") from None


def config_of(document: dict[str, Any], name: str) -> Config:
    """Checks a parsed TOML document, which it modifies. Raises a `ValueError` that names a bad key or value."""
    for key in sorted(document.keys() & set(LIMIT_KEYS)):
        raise ValueError(f"{key} belongs under [limits] or [applications.NAME]")
    _table(document, "the file", ("limits", "applications", "accept", "prices", "scores", *SECTIONS))
    accepted = document.get("accept", [])
    if not isinstance(accepted, list):
        raise ValueError("accept is not a list of tables: begin each with [[accept]]")
    applications = {
        each: _table(own, f"applications.{each}", APPLICATION_KEYS)
        for each, own in _table(document.get("applications", {}), "applications").items()
    }
    lasting = _lasting(document)
    teams = {each: _team(own.pop("team"), each) for each, own in applications.items() if "team" in own}
    proxies = {
        each: _flag(own.pop("pass-through"), each) for each, own in applications.items() if "pass-through" in own
    }
    return Config(
        name,
        teams,
        {model: _prices(own, f"prices.{model}") for model, own in _table(document.get("prices", {}), "prices").items()},
        _table(document.get("limits", {}), "limits", LIMIT_KEYS),
        {each: own for each, own in applications.items() if own or not (each in teams or each in proxies)},
        tuple(_table(entry, f"accept[{number}]", ACCEPT_KEYS) for number, entry in enumerate(accepted)),
        tuple(sorted(each for each, is_proxy in proxies.items() if is_proxy)),
        read_span_settings({each: _table(document.get(each, {}), each, keys) for each, keys in SECTIONS.items()}),
        lower_is_better=tuple(
            score for score, own in _table(document.get("scores", {}), "scores").items() if _is_lower_better(own, score)
        ),
        lasting=lasting,
    )


def _lasting(document: Table) -> dict[str, Any]:
    """Copies all the tables but the gate's, to be remembered. Floats and dates become the text that was typed."""
    tables = {name: each for name, each in document.items() if name not in ("limits", "accept")}
    if applications := tables.pop("applications", None):
        kept = {
            name: {key: own[key] for key in _LASTING_APPLICATION_KEYS if key in own}
            for name, own in applications.items()
        }
        if any(kept.values()):
            tables["applications"] = {name: own for name, own in kept.items() if own}
    elif applications is not None:
        tables["applications"] = {}
    text = json.dumps(tables, default=lambda value: value.isoformat() if isinstance(value, date) else str(value))
    return dict(json.loads(text))


def _table(value: Any, place: str, keys: Collection[str] | None = None) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{place} is not a table")
    for key in value:
        if keys is not None and key not in keys:
            is_dotted = place.startswith(("applications.", "prices.", "scores.")) and isinstance(value[key], dict)
            advice = "; a name with a dot needs quotes" if is_dotted else f"; it takes {', '.join(keys)}"
            raise ValueError(f"{place} has an unknown key, {key[:60]!r}{did_you_mean(key, keys) or advice}")
    return value


def _team(value: Any, application: str) -> str:
    if not (isinstance(value, str) and value.strip()):
        raise ValueError(f"applications.{application}.team is not a string with something in it")
    return value.strip()


def _flag(value: Any, application: str) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"applications.{application}.pass-through is not true or false, without quotes")
    return value


def _is_lower_better(value: Any, score: str) -> bool:
    better = _table(value, f"scores.{score}", ("better",)).get("better")
    if better not in ("higher", "lower"):
        raise ValueError(f'scores.{score}.better is not "higher" or "lower"')
    return bool(better == "lower")


def _prices(value: Any, place: str) -> list[Price]:
    """Reads a model's prices, from one table or from a list of tables that begin on different days."""
    prices = [_price(each, place) for each in (value if isinstance(value, list) and value else [value])]
    if len({each.since for each in prices}) < len(prices):
        raise ValueError(f"{place} has two prices with the same `from`, or with none")
    return sorted(prices, key=lambda each: each.since or datetime.min.replace(tzinfo=UTC))


def _since(value: Any, place: str) -> datetime:
    """Reads the `from` of a price. A date means midnight UTC, with or without quotes."""
    text = value.isoformat() if isinstance(value, date) else str(value).strip()
    with contextlib.suppress(ValueError):
        return datetime.combine(date.fromisoformat(text), time(), UTC)
    try:
        return parse_time(text)
    except ValueError:
        raise ValueError(f"{place}.from is not a date such as 2026-10-16, or a time with its zone") from None


def _price(value: Any, place: str) -> Price:
    if not isinstance(value, dict):
        raise ValueError(f"{place} is not a table: set input and output in it, in dollars for a million tokens")
    dollars, table = {}, _table(value, place, (*_PRICE_KEYS, "from"))
    since = _since(table.pop("from"), place) if "from" in table else None
    for key, typed in table.items():
        if not (found := _PRICE.fullmatch(str(typed).strip())):
            raise ValueError(f"{place}.{key} is not an amount of dollars for a million tokens, such as 3 or 0.25")
        dollars[key] = float(found[1])
    if "input" not in dollars:
        raise ValueError(f"{place} has no input price")
    return Price(dollars["input"], dollars.get("output"), dollars.get("cache-read"), dollars.get("cache-write"), since)


def with_remembered(config: Config, remembered: Table, source: str) -> tuple[Config, list[str]]:
    """Joins the settings that a history or an export remembers with this run's `config`, which wins table by table.

    Returns the joined settings, and the names of the remembered tables that were overridden. An empty `[prices]` or
    `[applications]` forgets all that was remembered under it.
    """
    if not remembered:
        return config, []
    joined: dict[str, Any] = {**remembered, **config.lasting}
    with faults_of(f"the settings that {source} remembers"):
        for name in _WITH_NAMED_TABLES:
            if config.lasting.get(name) and isinstance(remembered.get(name), dict):
                joined[name] = remembered[name] | config.lasting[name]
        before, after = (config_of(copy.deepcopy(dict(each)), source) for each in (remembered, joined))
    of_the_gate = {name: getattr(config, name) for name in ("file", "limits", "applications", "accept")}
    return dataclasses.replace(after, **of_the_gate), list(_changed_tables(before, after))


def _changed_tables(before: Config, after: Config) -> Iterator[str]:
    """Names the remembered tables that were overridden. Prices are compared by value, so `3` equals `3.0`."""
    for name, table in before.lasting.items():
        now = after.lasting.get(name, {})
        if name == "prices":
            yield from (f"[prices.{each}]" for each in table if before.prices[each] != after.prices.get(each))
        elif name in _WITH_NAMED_TABLES:
            yield from (f"[{name}.{each}]" for each in table if table[each] != now.get(each))
        elif table != now:
            yield f"[{name}]"
