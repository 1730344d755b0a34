"""What `impact`, `diff` and `radar` share: the forms of a report, and how much of a long list to give."""

import re
from typing import Annotated, Literal

import typer

from meshhub.cli.output import say_all
from meshhub.decisions.layout import Report, markdown_lines, text_lines
from meshhub.errors import UsageError

FormOption = Annotated[
    Literal["text", "markdown"], typer.Option("--format", help="Markdown is cut to fit a pull request comment.")
]


def print_report(report: Report, form: str, *, err: bool) -> None:
    say_all(markdown_lines(report) if form == "markdown" else text_lines(report), err=err)


def parse_limit(text: str) -> int | None:
    """`None` for all."""
    if text == "all":
        return None
    if not re.fullmatch(r"[0-9]{1,9}", text):
        raise UsageError("usage.option-value", f"--limit {text!r} is neither a whole number of 0 or more nor all")
    return int(text)
