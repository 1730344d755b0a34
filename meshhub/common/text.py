"""Words figures, names and suggestions for people. Control characters are escaped before they reach a terminal."""

import re
from collections.abc import Collection, Iterable, Sequence

from meshhub.common.columns import Columns, terminal_width

# Controls, line and paragraph separators, the marks that reorder text, and the surrogates of undecodable paths.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# The CI runners of GitHub, Azure and TeamCity run `##[`, `##vso[` and `##teamcity[` anywhere in a line of a log.
# This matches the second `#`.
RUNNER_COMMAND = re.compile(r"(?<=#)#(?=(?:vso|teamcity)?\[)", re.IGNORECASE)
_HALF_A_PAIR = re.compile(r"[\ud800-\udfff]")

_LONGEST_COMPARED = 200  # Longer names are cut, since the comparison takes quadratic time.
_MOST_OFFERED = 3


def well_formed(text: str) -> str:
    """Replaces each lone surrogate, which UTF-8 cannot encode, with U+FFFD."""
    return text if text.isascii() else _HALF_A_PAIR.sub("\ufffd", text)


def printable(text: str) -> str:
    """Escapes control characters and CI runners' commands, which leaves the text on one safe line."""
    line = _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
    return RUNNER_COMMAND.sub(r"\\x23", line) if "##" in line else line


def counted(number: int, noun: str, plural: str | None = None, *, grouped: bool = False) -> str:
    """A number with its noun, such as `1 call` or `2 calls`. `grouped` separates thousands with commas."""
    return f"{number:{',' if grouped else ''}} {noun if number == 1 else plural or noun + 's'}"


def format_usd(usd: float) -> str:
    """Formats dollars to the cent. Amounts under $1 get more decimals, so that a small cost does not read as zero."""
    size = abs(usd)
    decimals = 2 if size >= 1 or size == 0 else 4 if size >= 0.001 else 7
    return f"{'-' if usd < 0 else ''}${size:,.{decimals}f}"


def format_duration(milliseconds: float) -> str:
    for unit, size in (("h", 3_600_000), ("min", 60_000), ("s", 1000)):
        if abs(milliseconds) >= size:
            return f"{milliseconds / size:.1f} {unit}"
    return f"{milliseconds:.0f} ms"


def format_percent(share: float) -> str:
    """Formats a share with one decimal. A share between 0 and 1 is never rounded to 0.0% or 100.0%."""
    if 0 < share < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"


def format_bytes(size: int) -> str:
    for unit, factor in (("GB", 10**9), ("MB", 10**6), ("kB", 10**3)):
        if size >= factor:
            return f"{size / factor:.1f} {unit}"
    return f"{size} B"


def table_lines(
    header: Sequence[str], rows: Iterable[Sequence[str]], right: Collection[int] = (), indent: str = ""
) -> list[str]:
    """An aligned table, which wraps to a terminal's width and never in a pipe. `right` lists the number columns."""
    names, *cells = ([printable(cell) for cell in row] for row in (header, *rows))
    width = terminal_width()
    columns = Columns(names, cells, right, width and width - len(indent))
    return [indent + line for line in (*columns.heading(), *(line for row in cells for line in columns.lines(row)))]


def did_you_mean(name: str, known: Collection[str], most: int = 1) -> str:
    """An ending for a message, such as " (did you mean billing?)". It is empty if no known name is similar."""
    import difflib

    close = difflib.get_close_matches(name[:_LONGEST_COMPARED], known, n=most)
    return f" (did you mean {' or '.join(close)}?)" if close else ""


def no_such_name(option: str, name: str, known: Collection[str]) -> str | None:
    """The message for an option whose value matches nothing, or None if the value is among `known`."""
    if name in known:
        return None
    some = sorted(known)[:_MOST_OFFERED]
    others = f"; there {'is' if len(known) == 1 else 'are'} {', '.join(some)}{', …' * (len(known) > len(some))}"
    advice = did_you_mean(name, known, _MOST_OFFERED) or others * bool(known)
    return f'{option} "{name}" matches nothing{advice}'
