"""Lays the map out: roomy boxes with their figures for a few applications, and one line each for many."""

import math
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from meshhub.common.text import printable
from meshhub.report.html.map.arrows import Arrow
from meshhub.report.html.map.ellipse import place
from meshhub.report.html.map.labels import extent_of, label_spots
from meshhub.report.html.map.routes import routes_of

_ROOMY_BOXES, _ROOMY_ARROWS = 12, 24
_NAME_COLUMNS = 44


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
        else complex(580 - size.real / 2, 280)
    )
    centres = dict(zip(names, place(len(names), cell, radii), strict=True))
    routes = routes_of(arrows, centres, size / 2, is_roomy)
    spots = label_spots(arrows, routes, centres, size, is_roomy)
    most = math.log1p(max((arrow.calls for arrow in arrows), default=0)) or 1
    drawn = []
    for arrow, route, spot in zip(arrows, routes, spots, strict=True):
        width = round(1 + (1.4 if is_roomy else 1) * (math.log1p(arrow.calls) / most) ** 2, 1)
        head = route.head(10 if is_roomy else 7)
        extent = extent_of(arrow.lines)
        label = (round(each) for each in (spot.real, spot.imag, extent.real, extent.imag))
        drawn.append(Drawn._make((arrow, route.path(), head, width, *label)))
    boxes, room = [], int(size.real) - 44
    for text, (name, centre) in zip(shown, centres.items(), strict=True):
        corner, is_wide = centre - size / 2, (_columns(text) + sum(map(_extra_width, text))) * letter > room + 12
        boxes.append(Box(name, text, round(corner.real), round(corner.imag), room if is_wide else None))
    corners = [centre + size * side for centre in centres.values() for side in (-0.5, 0.5)]
    loops = [spot for arrow, spot in zip(arrows, spots, strict=True) if arrow.caller == arrow.receiver]
    corners += [spot + (64 + 22j if is_roomy else 24 + 12j) * side for spot in loops for side in (-1, 1)]
    return Drawing(is_roomy, _view(corners), int(size.real), int(size.imag), boxes, drawn)


def _columns(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def _extra_width(letter: str) -> float:
    return 0.8 if letter in "MW@%mw" else 0.3 if letter.isupper() else -0.3 if letter in "fijlrt-. " else 0


def _shortened(name: str) -> str:
    """Long names tend to differ at their ends, so the middle goes."""
    half = _NAME_COLUMNS // 2
    return name if len(name) <= _NAME_COLUMNS else f"{name[:half]}…{name[1 - half :]}"


def _view(corners: Sequence[complex], margin: int = 24) -> tuple[int, int, int, int]:
    xs, ys = [round(each.real) for each in corners] or [0], [round(each.imag) for each in corners] or [0]
    return min(xs) - margin, min(ys) - margin, max(xs) - min(xs) + 2 * margin, max(ys) - min(ys) + 2 * margin
