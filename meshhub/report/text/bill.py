"""The forecast and the savings in words, the same in the terminal and on the page."""

from collections.abc import Sequence

from meshhub.common.text import counted, format_percent, format_usd
from meshhub.model.spend import Forecast, Outlook, Saving
from meshhub.report.text.layout import Table
from meshhub.report.text.wording import amount

SAVINGS_TITLE = "What could be saved (these may overlap, so do not add them up)"


def forecast_sentence(outlook: Outlook, is_sampled: bool | None = None) -> str:
    """Such as `Forecast for 2026-10: $310.00, likely $290.00 to $330.00; $140.00 so far.`"""
    forecast = outlook.forecast
    if forecast is None:
        return f"No forecast: {outlook.why_none}."
    if forecast.unpriced_calls and not forecast.expected_usd:
        return "No forecast: no model call has a price."
    expected, spent = (
        amount(usd, forecast.unpriced_calls, is_sampled=is_sampled)
        for usd in (forecast.expected_usd, forecast.spent_usd)
    )
    low, high = format_usd(forecast.low_usd), format_usd(forecast.high_usd)
    has_range = low != high and not forecast.unpriced_calls and not is_sampled
    return f"Forecast for {forecast.month}: {expected}{f', likely {low} to {high}' * has_range}; {spent} so far."


def forecast_table(forecast: Forecast, is_sampled: bool | None) -> Table:
    """An amount that is only a lower bound has no range."""
    spent, expected = (
        amount(usd, forecast.unpriced_calls, is_sampled=is_sampled)
        for usd in (forecast.spent_usd, forecast.expected_usd)
    )
    has_range = not forecast.unpriced_calls and not is_sampled
    likely = f"{format_usd(forecast.low_usd)} to {format_usd(forecast.high_usd)}" if has_range else "-"
    header, row = ("month", "so far", "expected", "likely range"), (forecast.month, spent, expected, likely)
    return Table("Forecast, if the rest of the month goes as the last seven days did", header, [row], right=(1, 2, 3))


def saving_place(saving: Saving) -> str:
    return " › ".join(filter(None, (saving.application, saving.workflow, saving.step)))


def saving_words(saving: Saving) -> str:
    """What the money was spent on."""
    noun, words = {
        "failed-requests": ("request", "that failed"),
        "loops": ("execution", "with over three times the usual model calls"),
        "lost-cache": ("execution", "with fewer cache hits than before"),
        "repeated-inputs": ("call", "for an input that was already decided"),
    }[saving.kind]
    return f"{counted(saving.executions, noun, grouped=True)} {words}"


def savings_table(savings: Sequence[Saving], total_usd: float, most: int | None) -> Table:
    """`total_usd` is the bill of the whole mesh."""
    rows = [
        (
            saving_place(each),
            saving_words(each),
            format_usd(each.usd),
            format_percent(each.usd / total_usd) if total_usd else "-",
            "-" if each.monthly_usd is None else format_usd(each.monthly_usd),
        )
        for each in savings[:most]
    ]
    if rest := len(savings) - len(rows):
        rows.append((f"({rest:,} more)", "", "", "", ""))
    return Table(SAVINGS_TITLE, ("where", "spent on", "saving", "of the whole bill", "a month"), rows, right=(2, 3, 4))
