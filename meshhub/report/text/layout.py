"""A `Report` is a headline, notes and tables in plain text. It is laid out here for a terminal or as Markdown."""

import itertools
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from meshhub.common import limits
from meshhub.common.columns import Columns, terminal_width
from meshhub.common.escaping import csv_field, markdown_table, markdown_text
from meshhub.common.text import counted, printable

# Rows a table and characters a text, tried in turn until the Markdown fits.
_CUTS = ((None, None), (200, 2000), (100, 1000), (50, 500), (20, 300), (10, 200), (5, 100), (1, 40))
_INDENT = "  "


class Table(NamedTuple):
    """Its most important rows come first, and with none it is left out. `right` lists the number columns.

    `notes` has for each row the lines that go under it.
    """

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    right: Collection[int] = ()
    notes: Sequence[Sequence[str]] = ()


class Report(NamedTuple):
    headline: str
    notes: Sequence[str]
    tables: Sequence[Table]


def text_lines(report: Report) -> Iterator[str]:
    yield from (report.headline, *report.notes)
    for table in report.tables:
        if table.rows:
            yield from ("", table.title)
            yield from _table_lines(table)


def _table_lines(table: Table) -> Iterator[str]:
    names, *rows = ([printable(cell) for cell in row] for row in (table.header, *table.rows))
    width = terminal_width()
    columns = Columns(names, rows, table.right, width and width - len(_INDENT))
    yield from (_INDENT + line for line in columns.heading())
    for row, notes in itertools.zip_longest(rows, table.notes, fillvalue=()):
        yield from (_INDENT + line for line in columns.lines(row))
        yield from (3 * _INDENT + note for note in notes)


def csv_lines(header: Sequence[str], rows: Iterable[Iterable[object]]) -> list[str]:
    """Plain values as CSV, a row a line. `None` is an empty field, and no text becomes a formula."""

    def field(value: object) -> str:
        if isinstance(value, str):
            return value and csv_field(printable(value))
        return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)

    return [",".join(map(field, row)) for row in (header, *rows)]


def markdown_lines(report: Report) -> list[str]:
    """The report as Markdown, with rows and long texts cut until it fits a pull request comment."""
    for most_rows, longest in _CUTS:
        lines = list(_markdown(report, most_rows, longest))
        if sum(len(line.encode()) + 1 for line in lines) <= limits.COMMENT_BYTES:
            break
    return lines


def _markdown(report: Report, most_rows: int | None, longest: int | None) -> Iterator[str]:
    def cut(text: str, scale: int = 1) -> str:
        return text if longest is None or len(text) <= longest * scale else text[: longest * scale] + "…"

    yield from (f"### {markdown_text(cut(report.headline, 4))}", "")
    for note in report.notes:  # one that is indented belongs to the one above it
        yield f"{'  ' * note.startswith(' ')}- {markdown_text(cut(note.lstrip(' '), 4))}"
    for table in report.tables:
        if table.rows:
            header, whole_rows = table.header, table.rows
            if any(table.notes):
                header = (*header, "explanation")
                whole_rows = [(*row, "; ".join(notes)) for row, notes in zip(table.rows, table.notes, strict=True)]
            rows = [[cut(cell) for cell in row] for row in whole_rows[:most_rows]]
            yield from ("", f"#### {markdown_text(table.title)}", "", *markdown_table(header, rows, table.right))
            if left_out := len(table.rows) - len(rows):
                yield from ("", f"And {counted(left_out, 'more row')}, which `--json` lists.")
