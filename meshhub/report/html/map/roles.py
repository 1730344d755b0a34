"""What the map says of an application's place in the mesh, and the band of dependencies under the applications."""

from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean, median
from typing import NamedTuple

from meshhub.report.html.dependencies import Used
from meshhub.report.html.map.arrows import Arrow
from meshhub.report.html.map.lettering import width_of

_MOST_ENTRIES, _ENTRIES_SHARE = 10, 0.95
_MOST_DEPENDED_ON = 3
_MOST_CHIPS, _CHIP_LETTERS = 8, 30
_CHIP_FONT, _CHIP_GAP, _BAND_GAP = 10.5, 10, 44
CHIP_HEIGHT = 20


class Chip(NamedTuple):
    """A dependency, with its centre, and a path from each box that uses it."""

    used: Used
    words: str
    x: int
    y: int
    width: int
    wires: list[tuple[str, str]]


def entry_points(requests: Mapping[str, int]) -> dict[str, int]:
    """The few applications at which nearly all requests come in, the busiest first, with how many each took."""
    chosen, left = {}, sum(requests.values()) * _ENTRIES_SHARE
    for name, count in sorted(requests.items(), key=lambda each: (-each[1], each[0]))[:_MOST_ENTRIES]:
        if left > 0:
            chosen[name], left = count, left - count
    return chosen


def most_depended_on(arrows: Sequence[Arrow]) -> dict[str, int]:
    """The applications that the most others call, with their number, if that is more than is usual."""
    callers = Counter(arrow.receiver for arrow in arrows if arrow.caller != arrow.receiver)
    usual = median(callers.values()) if len(callers) > 1 else 1
    ranked = sorted(callers.items(), key=lambda each: (-each[1], each[0]))
    return {name: count for name, count in ranked[:_MOST_DEPENDED_ON] if count > usual}


def chips_of(
    dependencies: Sequence[Used], centres: Mapping[str, complex], size: complex, bottom: float, room: float
) -> list[Chip]:
    """Lays out the first few dependencies in rows below `bottom`, each near the applications that use it.

    A tool is shown only if it is failing or several applications use it.
    """
    worth = [each for each in dependencies if each.kind != "tool" or each.failing_in or len(each.uses) > 1]
    chosen = sorted(worth[:_MOST_CHIPS], key=lambda each: fmean(centres[name].real for name in each.applications))
    rows: list[list[tuple[Used, str, int]]] = [[]]
    for used in chosen:
        words = used.name if len(used.name) <= _CHIP_LETTERS else f"…{used.name[1 - _CHIP_LETTERS :]}"
        width = round(width_of(f"{used.kind} {words}", _CHIP_FONT)) + 12
        if rows[-1] and sum(each[2] + _CHIP_GAP for each in rows[-1]) + width > room:
            rows.append([])
        rows[-1].append((used, words, width))
    middle = (min(each.real for each in centres.values()) + max(each.real for each in centres.values())) / 2
    chips = []
    for number, row in enumerate(rows):
        left = middle - (sum(each[2] + _CHIP_GAP for each in row) - _CHIP_GAP) / 2
        y = round(bottom + _BAND_GAP + number * (CHIP_HEIGHT + _CHIP_GAP))
        for used, words, width in row:
            x, left = round(left + width / 2), left + width + _CHIP_GAP
            wires = [(name, _wire(centres[name] + size / 2, bottom, x, y)) for name in used.applications]
            chips.append(Chip(used, words, x, y, width, wires))
    return chips


def _wire(corner: complex, bottom: float, x: int, y: int) -> str:
    """The path from a box to a chip. It runs beside the column, or it would seem to come from a box that it crosses."""
    beside, top = round(corner.real) + 10, y - CHIP_HEIGHT // 2
    down = f"M{beside - 12},{corner.imag - 2:.0f}l12,10V{max(bottom, corner.imag + 8):.0f}"
    return f"{down}C{beside},{top - 8} {x},{top - 28} {x},{top}"
