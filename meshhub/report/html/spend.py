"""Spend as a ledger: each table and the chart add up to what the mesh cost."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from meshhub.common.text import format_usd
from meshhub.dataset import Dataset
from meshhub.model.spend import Ledger, ModelSpend, SpendRow
from meshhub.report.html.days import Calendar, Chart, bars
from meshhub.report.text.wording import amount

_SERIES = 5  # applications with a colour of their own


class Peak(NamedTuple):
    """The costliest day, and the application that spent most on it."""

    day: SpendRow
    leader: SpendRow


class Accounts(NamedTuple):
    """`series` names each colour of `chart`. `other_parts` is the spend that belongs to no model."""

    chart: Chart
    series: list[str]
    peak: Peak | None
    models: list[ModelSpend]
    other_parts: list[tuple[str, float]]
    models_by_application: Mapping[str, list[ModelSpend]]
    tokens: list[ModelSpend]  # each application's, with no model


def accounts_of(dataset: Dataset, calendar: Calendar) -> Accounts:
    ledger, total = dataset.ledger, dataset.spend
    by_application: defaultdict[str, list[ModelSpend]] = defaultdict(list)
    for each in dataset.model_spend:
        by_application[each.application].append(each)
    parts = {"Tool fees": total.tools_usd, "Unmatched bills": total.unmatched_bills_usd, "Untraced": total.untraced_usd}
    other_parts = [(name, usd) for name, usd in parts.items() if usd]
    models = _by_model(dataset.model_spend)
    tokens = sorted(
        (_summed(name, None, rows) for name, rows in by_application.items()), key=lambda each: -each.input_tokens
    )
    return Accounts(*_chart(ledger, calendar), _peak(ledger), models, other_parts, dict(by_application), tokens)


def _by_model(rows: Iterable[ModelSpend]) -> list[ModelSpend]:
    groups: defaultdict[str | None, list[ModelSpend]] = defaultdict(list)
    for each in rows:
        groups[each.model].append(each)
    return sorted((_summed("", model, group) for model, group in groups.items()), key=lambda each: -each.usd)


def _summed(application: str, model: str | None, rows: Iterable[ModelSpend]) -> ModelSpend:
    return ModelSpend._make((application, model, *map(sum, zip(*(each[2:] for each in rows), strict=True))))


def _chart(ledger: Ledger, calendar: Calendar) -> tuple[Chart, list[str]]:
    names = [row.application or "" for row in ledger.by_application if row.usd > 0]
    if len(names) > _SERIES + 1:
        names[_SERIES:] = [f"{len(names) - _SERIES} others"]
    numbers = {row.application: min(number, _SERIES) for number, row in enumerate(ledger.by_application)}
    amounts: list[list[tuple[str, float]]] = [[] for _ in range(_SERIES + 1)]
    for row in ledger.by_application_and_day:
        amounts[numbers[row.application]].append((row.day or "", row.usd))
    totals = calendar.gathered((row.day or "", row.usd) for row in ledger.by_day)
    unpriced = calendar.gathered((row.day or "", row.unpriced_calls) for row in ledger.by_day)
    readings = ("" if usd is None else amount(usd, bool(lack)) for usd, lack in zip(totals, unpriced, strict=True))
    return bars([calendar.gathered(each) for each in amounts], format_usd, readings), names


def _peak(ledger: Ledger) -> Peak | None:
    if not ledger.by_day or ledger.by_day[0].usd <= 0:
        return None
    day = ledger.by_day[0]
    return Peak(day, next(row for row in ledger.by_application_and_day if row.day == day.day))
