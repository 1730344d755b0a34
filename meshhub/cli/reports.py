"""The `--format` and `--limit` options of the commands whose result is a `Report`."""

from typing import Annotated, Literal

import typer

from meshhub.cli.output import say_all
from meshhub.common.settings import parse_count
from meshhub.report.text.layout import Report, markdown_lines, text_lines

_HELP = "Markdown is cut to fit a pull request comment."
FormOption = Annotated[Literal["text", "markdown"], typer.Option("--format", help=_HELP)]
RowsFormOption = Annotated[Literal["text", "markdown", "csv"], typer.Option("--format", help=_HELP)]
_ROWS_FOR_PEOPLE = 50
LimitOption = Annotated[
    str | None,
    typer.Option(metavar="N|all", help=f"How many rows to list. Default: {_ROWS_FOR_PEOPLE}, or all in CSV and JSON."),
]


def most_rows(limit: str | None, *, is_data: bool) -> int | None:
    """The number of rows that `--limit` asks for, or None for all. `is_data` means that the output is CSV or JSON."""
    if limit is None:
        return None if is_data else _ROWS_FOR_PEOPLE
    return parse_count(limit, "--limit")


def print_report(report: Report, form: str, *, err: bool) -> None:
    say_all(markdown_lines(report) if form == "markdown" else text_lines(report), err=err)
