"""Turns the sums of own spend, which `sql/spend` works out, into values."""

import json
from collections.abc import Collection, Iterable

from meshhub.common.errors import UsageError
from meshhub.common.nearest import did_you_mean
from meshhub.engine.engine import Engine
from meshhub.model.spend import SPEND_KEYS, GroupedSpend, Ledger, ModelSpend, Spend, SpendRow


def read_ledger(engine: Engine, applications: Collection[str] | None) -> Ledger:
    """Of these applications, or of all."""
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
    """The dearest first."""
    return [ModelSpend(*row) for row in engine.tuples("spend/by_model")]


def group_spend(engine: Engine, keys: Collection[str], applications: Collection[str] | None) -> GroupedSpend:
    """Own spend by any of `SPEND_KEYS`: that of these applications, or of all."""
    groups = engine.dicts(
        "spend/grouped",
        **{f"by_{key}": key in keys for key in SPEND_KEYS},
        applications=_encoded(applications),
    )
    total = groups[0]["total_usd"] if groups else 0.0
    for group in groups:
        del group["total_usd"]
    return GroupedSpend(total, [SpendRow(**group, share=share_of(group["usd"], total)) for group in groups])


def spend_keys(typed: Iterable[str]) -> list[str]:
    """The keys in texts such as `team,day`, each once. With none, `application`."""
    keys = list(dict.fromkeys(key.strip() for text in typed for key in text.split(",")))
    for key in keys:
        if key not in SPEND_KEYS:
            message = f'--by takes {", ".join(SPEND_KEYS)}, not "{key}"{did_you_mean(key, SPEND_KEYS)}'
            raise UsageError("usage.option-value", message)
    return keys or ["application"]


def share_of(usd: float, total_usd: float) -> float:
    return usd / total_usd if total_usd else 0.0


def _encoded(applications: Collection[str] | None) -> str | None:
    return None if applications is None else json.dumps(sorted(applications))
