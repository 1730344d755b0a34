"""What `impact`, `diff` and `radar` share: the forms of a report."""

from typing import Annotated, Literal

import typer

from meshhub.cli.output import say_all
from meshhub.report.text.layout import Report, markdown_lines, text_lines

FormOption = Annotated[
    Literal["text", "markdown"], typer.Option("--format", help="Markdown is cut to fit a pull request comment.")
]


def print_report(report: Report, form: str, *, err: bool) -> None:
    say_all(markdown_lines(report) if form == "markdown" else text_lines(report), err=err)
