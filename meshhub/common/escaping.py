"""Escapes users' text for Markdown and spreadsheets, so it never becomes markup, a link, a mention or a formula."""

import re
from collections.abc import Collection, Iterable, Sequence

from meshhub.common.text import printable

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_MARKUP = re.compile(
    r"""
    [&<>\\`*\[\]|~$\#]
    | (?<![^\W_])_ | _(?![^\W_])      # inside a word, an underscore is plain
    | :(?=//) | (?<=www)\.            # addresses that would become links
    | ^[-+=](?=[-=\ ]|$)              # a list, a rule or an underline
    """,
    re.VERBOSE | re.IGNORECASE,
)
_NUMBERED = re.compile(r"^([0-9]+)([.)])(?= |$)")
# GitHub looks for these after Markdown is parsed, so a backslash does not stop it. An empty comment does.
_MENTION_OR_EMOJI = re.compile(r"(@(?=\w)|#(?=[0-9])|(?<!\w):(?=[\w+-]+:))")
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]|^$')  # A spreadsheet may also split at a semicolon or a tab.


def markdown_text(text: str) -> str:
    """Escapes text onto one line that is safe in a paragraph, a heading, a list item or a table's cell."""
    escaped = _MARKUP.sub(lambda found: _ENTITIES.get(found[0], "\\" + found[0]), printable(text))
    escaped = _MENTION_OR_EMOJI.sub(r"\1<!---->", _NUMBERED.sub(r"\1\\\2", escaped))
    return "&#32;" + escaped[1:] if escaped.startswith(" ") else escaped


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]], right: Collection[int] = ()) -> list[str]:
    """The lines of a table of plain texts, which are escaped here. `right` lists number columns."""

    def line(cells: Iterable[str]) -> str:
        return "| " + " | ".join(cells) + " |"

    rule = line("---:" if column in right else "---" for column in range(len(header)))
    return [line(map(markdown_text, header)), rule, *(line(map(markdown_text, row)) for row in rows)]


def spreadsheet_text(text: str) -> str:
    """Puts an apostrophe before text that a spreadsheet would run as a formula. Do not use it on numbers."""
    return "'" + text if _FORMULA.match(text) else text


def csv_field(text: str, *, for_terminal: bool = False) -> str:
    """Formats text as a cell of CSV or TSV, quoted if needed. An empty string is quoted, to tell it from null."""
    text = printable(spreadsheet_text(text)) if for_terminal else spreadsheet_text(text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
