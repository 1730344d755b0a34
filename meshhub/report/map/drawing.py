"""Lays the map out: roomy boxes with their figures for a few applications, and one line each for many."""

import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from meshhub.report.map import curves
from meshhub.report.map.arrows import Arrow
from meshhub.report.map.ellipse import place
from meshhub.text import printable

_ROOMY_BOXES, _ROOMY_ARROWS = 12, 24
_NAME_COLUMNS = 44
_LABEL_PLACES = (0.5, 0.42, 0.58, 0.34, 0.66, 0.26, 0.74, 0.18, 0.82, 0.12, 0.88)
_LINE, _LETTER = 14, 6.2  # of a label
_GRID = 8


class Box(NamedTuple):
    name: str
    shown: str
    x: int
    y: int
    squeezed_to: int | None  # the width that a name of unusually wide letters is fitted into


class Drawn(NamedTuple):
    arrow: Arrow
    path: str
    head: str
    width: float
    x: int
    y: int
    label_width: int
    label_height: int


class Drawing(NamedTuple):
    is_roomy: bool
    view: tuple[int, int, int, int]
    box_width: int
    box_height: int
    boxes: list[Box]
    arrows: list[Drawn]


def draw(names: Sequence[str], arrows: Sequence[Arrow]) -> Drawing:
    is_roomy = len(names) <= _ROOMY_BOXES and len(arrows) <= _ROOMY_ARROWS
    shown = [_shortened(printable(name)) for name in names]
    longest, letter = max(map(_columns, shown), default=0), 7.4 if is_roomy else 6.5
    size = (
        complex(max(round(longest * letter) + 52, 204), 54) if is_roomy else complex(round(longest * letter) + 44, 26)
    )
    cell = size + (70 + 56j if is_roomy else 10 + 7j)
    radii = (
        complex(min(300 + 25 * len(names), 590 - size.real / 2), 130 if len(names) < 5 else 210)
        if is_roomy
        else complex(620 - size.real / 2, 280)
    )
    centres = dict(zip(names, place(len(names), cell, radii), strict=True))
    routes = _routes(arrows, centres, size / 2, is_roomy)
    spots = _label_spots(arrows, routes, centres, size, is_roomy)
    most = math.log1p(max((arrow.calls for arrow in arrows), default=0)) or 1
    drawn = []
    for arrow, route, spot in zip(arrows, routes, spots, strict=True):
        width = round(1 + (1.4 if is_roomy else 1) * (math.log1p(arrow.calls) / most) ** 2, 1)
        head = route.head(10 if is_roomy else 7)
        extent = _extent(arrow.lines)
        label = (round(each) for each in (spot.real, spot.imag, extent.real, extent.imag))
        drawn.append(Drawn._make((arrow, route.path(), head, width, *label)))
    boxes, room = [], int(size.real) - 44
    for text, (name, centre) in zip(shown, centres.items(), strict=True):
        corner, is_wide = centre - size / 2, (_columns(text) + sum(map(_extra_width, text))) * letter > room + 12
        boxes.append(Box(name, text, round(corner.real), round(corner.imag), room if is_wide else None))
    corners = [centre + size * side for centre in centres.values() for side in (-0.5, 0.5)]
    loops = [spot for arrow, spot in zip(arrows, spots, strict=True) if arrow.caller == arrow.receiver]
    corners += [spot + (64 + 22j) * side for spot in loops for side in (-1, 1)]
    return Drawing(is_roomy, _view(corners), int(size.real), int(size.imag), boxes, drawn)


def _columns(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def _extra_width(letter: str) -> float:
    return 0.8 if letter in "MW@%mw" else 0.3 if letter.isupper() else -0.3 if letter in "fijlrt-. " else 0


def _shortened(name: str) -> str:
    """Long names tend to differ at their ends, so the middle goes."""
    half = _NAME_COLUMNS // 2
    return name if len(name) <= _NAME_COLUMNS else f"{name[:half]}…{name[1 - half :]}"


def _routes(arrows: Sequence[Arrow], centres: dict[str, complex], half: complex, is_roomy: bool) -> list[curves.Curve]:
    # Ports are in the order of the far ends, so that the arrows of one box do not cross as they leave it.
    ends: defaultdict[str, list[tuple[float, int]]] = defaultdict(list)
    for number, arrow in enumerate(arrows):
        for near, far in ((arrow.caller, arrow.receiver), (arrow.receiver, arrow.caller)):
            is_sideways = curves.faces_sideways(centres[near], half)
            ends[near].append((centres[far].imag if is_sideways else centres[far].real, number))
    ports = {
        (name, number): curves.port(centres[name], half, (2 * rank + 1) / len(own) - 1)
        for name, own in ends.items()
        for rank, (_, number) in enumerate(sorted(own))
    }
    routes, pairs = [], {(arrow.caller, arrow.receiver) for arrow in arrows}
    for number, arrow in enumerate(arrows):
        start, end = centres[arrow.caller], centres[arrow.receiver]
        if arrow.caller == arrow.receiver:
            routes.append(curves.loop(start, half))
        else:
            is_mutual = (arrow.receiver, arrow.caller) in pairs
            arc = curves.direct(start, end, half, list(centres.values()), is_mutual=is_mutual) if is_roomy else None
            routes.append(arc or curves.inward(ports[arrow.caller, number], ports[arrow.receiver, number]))
    return routes


def _label_spots(
    arrows: Sequence[Arrow], routes: Sequence[curves.Curve], centres: dict[str, complex], size: complex, is_roomy: bool
) -> list[complex]:
    """On its arrow, where it covers least. The arrows that matter most choose first."""
    taken = {cell for centre in centres.values() for cell in _cells(centre, size)}
    ways = [
        {cell for step in range(65) for cell in _cells(each.at(step / 64), 0)} if is_roomy else set() for each in routes
    ]
    crossed = Counter(cell for way in ways for cell in way)
    spots = []
    for arrow, route, way in reversed(list(zip(arrows, routes, ways, strict=True))):
        extent = _extent(arrow.lines if is_roomy else [arrow.label])
        best, least = route.at(0.5), math.inf
        if arrow.caller == arrow.receiver:
            out = best - centres[arrow.caller]
            best += out / abs(out) * (6 + (extent.real if abs(out.real) > abs(out.imag) else extent.imag) / 2)
        else:
            for spot in map(route.at, _LABEL_PLACES):
                cells = set(_cells(spot, extent))
                covered = 10 * len(cells & taken) + sum(
                    crossed[cell] - (cell in way) for cell in cells & crossed.keys()
                )
                if covered < least:
                    best, least = spot, covered
                if not least:
                    break
        taken.update(_cells(best, extent) if is_roomy or arrow.label else ())
        spots.append(best)
    return spots[::-1]


def _extent(lines: Sequence[str]) -> complex:
    return complex(max(map(len, lines)) * _LETTER + 6, len(lines) * _LINE + 4)


def _cells(centre: complex, size: complex) -> "product[tuple[int, int]]":
    low, high = (centre - size / 2) / _GRID, (centre + size / 2) / _GRID
    return product(range(round(low.real), round(high.real) + 1), range(round(low.imag), round(high.imag) + 1))


def _view(corners: Sequence[complex], margin: int = 24) -> tuple[int, int, int, int]:
    xs, ys = [round(each.real) for each in corners] or [0], [round(each.imag) for each in corners] or [0]
    return min(xs) - margin, min(ys) - margin, max(xs) - min(xs) + 2 * margin, max(ys) - min(ys) + 2 * margin
