"""Spend in words. An amount that may be too low or too high says so."""

import json
from collections.abc import Iterator, Sequence
from operator import itemgetter

from meshhub.common.text import counted, format_percent, format_usd
from meshhub.dataset import Dataset
from meshhub.model.spend import GroupedSpend, Spend, SpendRow
from meshhub.report.text.bill import forecast_sentence, forecast_table, savings_table
from meshhub.report.text.layout import Report, Table, markdown_lines
from meshhub.report.text.wording import amount, inputs_words, listed

_MOST_SAVINGS = 10


def total_words(spend: Spend) -> str:
    return amount(spend.total_usd, spend.unpriced_calls, spend.possible_overlap_usd, spend.is_sampled)


def unpriced_words(calls: int) -> str:
    return f"{counted(calls, 'call', grouped=True)} {'is' if calls == 1 else 'are'} unpriced"


def spend_report(dataset: Dataset, grouped: GroupedSpend, keys: Sequence[str], most: int | None) -> Report:
    shown, rest = _rows_to_show(grouped.rows, keys, most)
    rows = [
        (*(_key_words(row, key) for key in keys), *_figures([row]), f"{row.executions:,}", _each(row)) for row in shown
    ]
    if rest:
        place, word = (0, "earlier") if _time_key(keys) else (len(rows), "more")
        rows.insert(place, (f"({len(rest):,} {word})", *[""] * (len(keys) - 1), *_figures(rest), "", ""))
    header = (*keys, "spend", "share", "executions", "each")
    table = Table(f"By {' and '.join(keys)}", header, rows, right=range(len(keys), len(header)))
    headline = f"Spend: {total_words(dataset.spend)}" if dataset.records else "No executions, so spend is not known"
    notes, tables = list(_notes(dataset, keys)), [table]
    if forecast := dataset.outlook.forecast:
        tables.append(forecast_table(forecast, dataset.spend.is_sampled))
    elif dataset.records:
        notes.append(forecast_sentence(dataset.outlook))
    if dataset.spend.total_usd and not dataset.savings:
        notes.append("No saving of 1% or more was found in failed requests, loops, lost caches or repeated inputs.")
    most_savings = None if most is None else min(most, _MOST_SAVINGS)
    return Report(
        headline, notes, [*tables, savings_table(dataset.savings, dataset.whole.spend.total_usd, most_savings)]
    )


def markdown_spend_report(dataset: Dataset, grouped: GroupedSpend, keys: Sequence[str], most: int | None) -> Report:
    """Markdown that is too long loses its last rows, which would be the newest days. So the oldest go first."""
    while True:
        report = spend_report(dataset, grouped, keys, most)
        rows = report.tables[0].rows
        rows_kept = sum(line.startswith("|") for line in markdown_lines(report))
        is_whole = rows_kept == sum(len(each.rows) + 2 for each in report.tables if each.rows)  # and a heading of two
        if is_whole or not _time_key(keys) or len(rows) <= 2:
            return report
        most = len(rows) // 2


def _time_key(keys: Sequence[str]) -> str | None:
    return next((key for key in ("day", "month") if key in keys), None)


def _rows_to_show(rows: list[SpendRow], keys: Sequence[str], most: int | None) -> tuple[list[SpendRow], list[SpendRow]]:
    """The dearest rows and the rest. Days and months are listed in order of time instead, and the newest are kept."""
    count = len(rows) if most is None else most
    if not (key := _time_key(keys)):
        return rows[:count], rows[count:]
    newest_first = sorted(rows, key=itemgetter(key), reverse=True)
    return sorted(newest_first[:count], key=itemgetter(key)), newest_first[count:]


def csv_table(grouped: GroupedSpend, keys: Sequence[str]) -> tuple[list[str], list[list[object]]]:
    names = [name for key in keys for name in (("entry_application", key) if key == "entry" else (key,))]
    header = [*names, "usd", "share", "executions", "unpriced_calls"]
    return header, [[row[name] for name in header] for row in grouped.rows]


def _notes(dataset: Dataset, keys: Sequence[str]) -> Iterator[str]:
    spend = dataset.spend
    yield f"Read {inputs_words(dataset.inputs)}."
    parts = {
        "on models": spend.models_usd,
        "on tools": spend.tools_usd,
        "billed by receivers whose records are missing": spend.unmatched_bills_usd,
        "with no trace line": spend.untraced_usd,
    }
    if any(parts.values()):
        yield ", ".join(f"{format_usd(usd)} {words}" for words, usd in parts.items() if usd) + "."
    if spend.unpriced_calls:
        yield f"{unpriced_words(spend.unpriced_calls)}, so the true amount is higher."
        yield from _price_advice(dataset)
    if spend.is_sampled:
        yield "Only a sample of the traces was kept, so the true amount is higher."
    if spend.possible_overlap_usd:
        yield f"Up to {format_usd(spend.possible_overlap_usd)} may count twice: some callers left no record."
    if "team" in keys and not dataset.settings.config.teams:
        yield 'No team is set: write team = "NAME" under [applications.NAME] in the file of --config.'


def _price_advice(dataset: Dataset) -> Iterator[str]:
    """Names the models of the unpriced calls, and shows the setting that prices one. It applies only to spans."""
    unpriced = [each for each in dataset.model_spend if each.unpriced_calls and each.model]
    if models := sorted({str(each.model) for each in unpriced}):
        yield f"They include calls of {listed(models)}."
    with_tokens = [each for each in unpriced if each.application in dataset.traced and each.input_tokens]
    if with_tokens:
        table = f"[prices.{json.dumps(with_tokens[0].model, ensure_ascii=False)}]"
        yield f"To price one, set input and output under {table} in --config, in dollars for a million tokens."


def _key_words(row: SpendRow, key: str) -> str:
    value: str | None = row[key]
    if value is None:
        return f"(no {key})"
    return f"{row.entry_application} › {value}" if key == "entry" else value


def _figures(rows: Sequence[SpendRow]) -> tuple[str, str]:
    usd, unpriced = sum(row.usd for row in rows), sum(row.unpriced_calls for row in rows)
    return amount(usd, unpriced), "-" if unpriced and not usd else format_percent(sum(row.share for row in rows))


def _each(row: SpendRow) -> str:
    return amount(row.usd / row.executions, row.unpriced_calls)
