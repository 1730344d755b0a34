"""The formats of a command whose result is a `Report`."""

from typing import Annotated, Literal

import typer

from meshhub.cli.output import say_all
from meshhub.report.text.layout import Report, markdown_lines, text_lines

_HELP = "Markdown is cut to fit a pull request comment."
FormOption = Annotated[Literal["text", "markdown"], typer.Option("--format", help=_HELP)]
RowsFormOption = Annotated[Literal["text", "markdown", "csv"], typer.Option("--format", help=_HELP)]


def print_report(report: Report, form: str, *, err: bool) -> None:
    say_all(markdown_lines(report) if form == "markdown" else text_lines(report), err=err)
