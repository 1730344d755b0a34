"""The causes and the spend of a difference, as tables."""

from collections.abc import Sequence

from meshhub.common.text import format_percent, format_usd
from meshhub.diff.causes import GrownCause
from meshhub.diff.figures import Sample
from meshhub.diff.spend import SpendChange
from meshhub.report.text.failures import cause_words
from meshhub.report.text.layout import Table
from meshhub.report.text.wording import amount


def cause_table(causes: Sequence[GrownCause]) -> Table:
    rows = [
        (
            each.cause.application,
            cause_words(each.cause),
            _share_words(each.old),
            _share_words(each.new),
            f"{each.cause.requests:,}",
            _note(each),
            each.cause.examples[0],
        )
        for each in causes
    ]
    header = ("application", "cause", "old", "new", "failed requests", "note", "example")
    return Table("Causes that are new or grew", header, rows, (2, 3, 4))


def spend_table(changes: Sequence[SpendChange]) -> Table:
    """The applications whose spend moved, under a row for all. The explanation tells why each execution's did."""
    moved = [each for each in changes if each.change_usd or each.executions_usd]
    rows = [_spend_row(each.application, [each]) for each in moved]
    if moved and len(changes) > 1:
        rows.insert(0, _spend_row("(all)", changes))
    header = ("application", "old", "new", "change", "by executions", "by spend for each")
    return Table("Own spend", header, rows, range(1, len(header)))


def _spend_row(name: str, changes: Sequence[SpendChange]) -> list[str]:
    def total(field: str) -> float:
        return round(sum(float(getattr(each, field)) for each in changes), 9)

    sides = [amount(total(f"{side}_usd"), int(total(f"{side}_unpriced_calls"))) for side in ("old", "new")]
    change, by_executions = total("change_usd"), total("executions_usd")
    amounts = (change, by_executions, round(change - by_executions, 9))
    parts = [f"{'+' if usd > 0 else '−'}{format_usd(abs(usd))}" if usd else "-" for usd in amounts]
    return [name, *sides, *parts]


def _share_words(sample: Sample | None) -> str:
    return f"{format_percent(sample.value)} ({sample.count} of {sample.size})" if sample else "no data"


def _note(grown: GrownCause) -> str:
    chance = grown.interval and ("beyond chance" if grown.is_beyond_chance else "could be chance")
    return ", ".join(filter(None, ("new" if grown.is_new else "grew", chance)))
