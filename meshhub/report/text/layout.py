"""A report is blocks of plain text, written once and laid out for a terminal or as Markdown that fits a comment."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from meshhub.common import limits
from meshhub.common.escaping import markdown_table, markdown_text
from meshhub.common.text import counted, table_lines

# Rows a table and characters a text, tried in turn until the Markdown fits.
_CUTS = ((None, None), (200, 2000), (100, 1000), (50, 500), (20, 300), (10, 200), (5, 100), (1, 40))


class Table(NamedTuple):
    """Its most important rows come first, and with none it is left out. `right` lists the number columns."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    right: Collection[int] = ()


class Report(NamedTuple):
    headline: str
    notes: Sequence[str]
    tables: Sequence[Table]


def text_lines(report: Report) -> Iterator[str]:
    yield from (report.headline, *report.notes)
    for table in report.tables:
        if table.rows:
            yield from ("", table.title)
            yield from ("  " + line for line in table_lines(table.header, table.rows, table.right))


def markdown_lines(report: Report) -> list[str]:
    for most_rows, longest in _CUTS:
        lines = list(_markdown(report, most_rows, longest))
        if sum(len(line.encode()) + 1 for line in lines) <= limits.COMMENT_BYTES:
            break
    return lines


def _markdown(report: Report, most_rows: int | None, longest: int | None) -> Iterator[str]:
    def cut(text: str, scale: int = 1) -> str:
        return text if longest is None or len(text) <= longest * scale else text[: longest * scale] + "…"

    yield from (f"### {markdown_text(cut(report.headline, 4))}", "")
    yield from (f"- {markdown_text(cut(note, 4))}" for note in report.notes)
    for table in report.tables:
        if table.rows:
            rows = [[cut(cell) for cell in row] for row in table.rows[:most_rows]]
            yield from ("", f"#### {markdown_text(table.title)}", "", *markdown_table(table.header, rows, table.right))
            if left_out := len(table.rows) - len(rows):
                yield from ("", f"And {counted(left_out, 'more row')}, which `--json` lists.")
