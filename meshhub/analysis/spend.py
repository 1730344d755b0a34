"""Turns the sums of own spend, which `sql/spend` works out, into values."""

import json
import re
from collections.abc import Collection, Iterable

from meshhub.common.errors import UsageError
from meshhub.common.text import did_you_mean, well_formed
from meshhub.engine.engine import Engine
from meshhub.model.spend import SPEND_KEYS, GroupedSpend, Ledger, ModelSpend, Spend, SpendRow, row_type_with

_NO_JSON_KEY = re.compile(r'["\\\x00-\x1f]')  # msgspec takes no such name for a field


def read_ledger(engine: Engine, applications: Collection[str] | None) -> Ledger:
    """The spend totals of `applications`, or of the whole mesh if that is None."""
    whole, *groups = engine.dicts("spend/ledger", applications=_encoded(applications))
    total = Spend(total_usd=whole["usd"], unpriced_calls=whole["unpriced_calls"], **whole["parts"])
    ledger = Ledger(total, [], [], [], [], [])
    for group in groups:
        del group["parts"]
        row = SpendRow(**group, share=share_of(group["usd"], total.total_usd))
        if row.entry is not None:
            ledger.by_entry.append(row)
        elif row.application is None:
            (ledger.by_team if row.day is None else ledger.by_day).append(row)
        else:
            (ledger.by_application if row.day is None else ledger.by_application_and_day).append(row)
    return ledger


def model_spend(engine: Engine) -> list[ModelSpend]:
    """Each application's calls of each model, with the one that cost most first."""
    return [ModelSpend(*row) for row in engine.tuples("spend/by_model")]


def group_spend(engine: Engine, keys: Collection[str], applications: Collection[str] | None) -> GroupedSpend:
    """Groups the own spend of `applications` (or of all, if None) by any of `SPEND_KEYS` and the keys of attributes."""
    attributes = tuple(key for key in keys if key not in SPEND_KEYS)
    groups = engine.dicts(
        "spend/grouped",
        **{f"by_{key}": key in keys for key in SPEND_KEYS},
        by_attributes=bool(attributes),
        attributes=json.dumps(attributes),
        applications=_encoded(applications),
    )
    for number, key in enumerate(attributes):
        if _NO_JSON_KEY.search(key) or all(group["attributes"][number] is None for group in groups):
            _require_attribute(engine, key)
    total, row_type = groups[0]["total_usd"] if groups else 0.0, row_type_with(attributes)
    for group in groups:
        del group["total_usd"]
        group |= {f"attribute_{number}": value for number, value in enumerate(group.pop("attributes") or ())}
    return GroupedSpend(total, [row_type(**group, share=share_of(group["usd"], total)) for group in groups])


def _require_attribute(engine: Engine, key: str) -> None:
    known = {each for (each,) in engine.tuples("spend/attribute_keys") if not _NO_JSON_KEY.search(each)}
    if key not in known:
        advice = did_you_mean(key, [*SPEND_KEYS, *known])
        message = f'--by takes {", ".join(SPEND_KEYS)} or the key of an attribute, not "{key}"{advice}'
        raise UsageError("usage.option-value", message)


def spend_keys(typed: Iterable[str]) -> list[str]:
    """Splits texts such as `team,day` into distinct keys. If there are none, the key is `application`."""
    keys = dict.fromkeys(key.strip() for text in typed for key in well_formed(text).split(","))
    return list(keys) or ["application"]


def share_of(usd: float, total_usd: float) -> float:
    return usd / total_usd if total_usd else 0.0


def _encoded(applications: Collection[str] | None) -> str | None:
    return None if applications is None else json.dumps(sorted(applications))
