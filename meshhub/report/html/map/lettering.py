"""Measures text without a browser, and fits a name into a box.

The widths are those of the widest common sans-serif fonts, so text never takes more room than it was given.
"""

import functools
import re
import unicodedata
from itertools import accumulate

from meshhub.common.text import printable

_EMS = {"ijl.,:;!|'I ·": 0.34, "frt-()/": 0.43, "mwMW@%…": 1.02, "&#+<=>^~": 0.84}
_BREAKS = re.compile(r"(?<=[-_./ ])")


@functools.cache
def _ems(letter: str) -> float:
    for letters, ems in _EMS.items():
        if letter in letters:
            return ems
    if not letter.isascii():
        return 1.3 if unicodedata.east_asian_width(letter) in "WF" else 1.0
    return 0.78 if letter.isupper() else 0.64


def width_of(text: str, size: float) -> float:
    """The width of `text` in pixels, at the font size `size`."""
    return sum(map(_ems, text)) * size


def fitted(name: str, size: float, room: float) -> list[str]:
    """The name on one line, or on two that are each no wider than `room`."""
    name = printable(name)
    if width_of(name, size) <= room:
        return [name]
    ends = accumulate(map(len, _BREAKS.split(name)))
    at_separator = min(([name[:end], name[end:]] for end in ends), key=lambda lines: _widest(lines, size))
    if _widest(at_separator, size) <= room:
        return at_separator
    first = _start_of(name, size, room)
    rest = name[len(first) :]
    if width_of(rest, size) > room:  # long names tend to differ at their ends, so the middle goes
        rest = "…" + _start_of(rest[::-1], size, room - width_of("…", size))[::-1]
    return [first, rest]


def _widest(lines: list[str], size: float) -> float:
    return max(width_of(line, size) for line in lines)


def _start_of(text: str, size: float, room: float) -> str:
    return text[: sum(ems * size <= room for ems in accumulate(map(_ems, text)))]
