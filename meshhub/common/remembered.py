"""Joins the settings that a history or an export remembers with those of this run, which win table by table."""

import copy
import dataclasses
from collections.abc import Iterator
from typing import Any

from meshhub.common.config import Config, Table, config_of, faults_of

_WITH_NAMED_TABLES = ("applications", "prices")  # such as `[prices.MODEL]`, each of which is a table of its own


def with_remembered(config: Config, remembered: Table, source: str) -> tuple[Config, list[str]]:
    """The joined settings, and the names of the remembered tables that `config` overrides.

    An empty `[prices]` or `[applications]` forgets all that was remembered under it.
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
    """Prices are compared by value, since `3` and `3.0` are stored as they were typed."""
    for name, table in before.lasting.items():
        now = after.lasting.get(name, {})
        if name == "prices":
            yield from (f"[prices.{each}]" for each in table if before.prices[each] != after.prices.get(each))
        elif name in _WITH_NAMED_TABLES:
            yield from (f"[{name}.{each}]" for each in table if table[each] != now.get(each))
        elif table != now:
            yield f"[{name}]"
