"""Draws the map both ways, as a ring and as a flow: roomy boxes for a few applications, and compact ones for many."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from meshhub.report.html.dependencies import Used
from meshhub.report.html.map.arrows import Arrow
from meshhub.report.html.map.curves import Layout, path_of
from meshhub.report.html.map.flow import flow
from meshhub.report.html.map.labels import Label, labels_of
from meshhub.report.html.map.lettering import fitted, width_of
from meshhub.report.html.map.ring import ring
from meshhub.report.html.map.roles import CHIP_HEIGHT, Chip, chips_of

_RING_BOXES = 12  # With more boxes, the flow is shown first.
_ROOMY_ARROWS = 24
_BAND_WIDTH = 760  # The dependencies may take this width even under a narrower drawing.
_MARGIN = 18 + 18j


class Box(NamedTuple):
    """`lines` hold its name, and `x` and `y` are its top left corner."""

    name: str
    lines: list[str]
    x: int
    y: int


class Drawn(NamedTuple):
    arrow: Arrow
    path: str
    head: str
    width: float


class Drawing(NamedTuple):
    kind: str
    is_roomy: bool
    view: tuple[int, int, int, int]
    box_width: int
    box_height: int
    boxes: list[Box]
    arrows: list[Drawn]
    labels: list[Label]
    chips: list[Chip]


def draw(
    captions: Mapping[str, str],
    arrows: Sequence[Arrow],
    entries: Sequence[str] = (),
    dependencies: Sequence[Used] = (),
    *,
    prefers_flow: bool = False,
) -> list[Drawing]:
    """Returns both layouts, with the default one first. `captions` has the text under each name in a roomy box.

    A small mesh is laid out by its calls alone. In a large one, the `entries` go in the first column even if others
    call them.
    """
    names, pairs = list(captions), [(arrow.caller, arrow.receiver) for arrow in arrows]
    is_roomy = len(names) <= _RING_BOXES and len(arrows) <= _ROOMY_ARROWS
    font, room = (13, 190) if is_roomy else (11, 146)
    lines = {name: fitted(name, font, room) for name in names}
    widest = max((width_of(line, font) for each in lines.values() for line in each), default=0)
    most_lines = max(map(len, lines.values()), default=1)
    if is_roomy:
        widest = max([widest, *(width_of(caption, 11) for caption in captions.values())])
        size = complex(round(widest) + 52, 34 + 16 * most_lines)
    else:
        size = complex(round(widest) + 30, 14 + 13 * most_lines)
    layouts = {
        "ring": ring(names, pairs, size, is_roomy=is_roomy),
        "flow": flow(names, pairs, size, () if len(names) <= _RING_BOXES else entries, is_roomy=is_roomy),
    }
    drawings = [_drawing(kind, layout, lines, arrows, dependencies, size, is_roomy) for kind, layout in layouts.items()]
    return drawings if len(names) <= _RING_BOXES and not prefers_flow else drawings[::-1]


def _drawing(
    kind: str,
    layout: Layout,
    lines: Mapping[str, list[str]],
    arrows: Sequence[Arrow],
    dependencies: Sequence[Used],
    size: complex,
    is_roomy: bool,
) -> Drawing:
    routed = list(zip(arrows, layout.routes, strict=True))
    # Arrows share their way in a crowded flow, where a count could be taken for another's.
    wanted = [each for each in routed if is_roomy or each[0].trouble or (kind == "ring" and each[0].calls)]
    labels = labels_of(wanted, layout, size, is_roomy=is_roomy)
    most = math.log1p(max((arrow.calls for arrow in arrows), default=0)) or 1
    drawn = [
        Drawn(
            arrow,
            path_of(route),
            route[-1].head(9 if is_roomy else 7),
            round(1 + (1.4 if is_roomy else 0.9) * (math.log1p(arrow.calls) / most) ** 2, 1),
        )
        for arrow, route in routed
    ]
    corners = {name: layout.centres[name] - size / 2 for name in lines}
    boxes = [Box(name, lines[name], round(corner.real), round(corner.imag)) for name, corner in corners.items()]
    points = [corner + size * side for corner in corners.values() for side in (0, 1)]
    points += [label.centre + label.size * side for label in labels for side in (-0.5, 0.5)]
    points += [curve.at(place) for route in layout.routes for curve in route for place in (0, 0.5)]
    _, top, across, down = _view(points or [0j])
    chips = (
        chips_of(dependencies, layout.centres, size, top + down - _MARGIN.imag, max(across, _BAND_WIDTH))
        if boxes
        else []
    )
    points += [
        complex(chip.x, chip.y) + complex(chip.width, CHIP_HEIGHT) * side for chip in chips for side in (-0.5, 0.5)
    ]
    return Drawing(kind, is_roomy, _view(points or [0j]), int(size.real), int(size.imag), boxes, drawn, labels, chips)


def _view(points: Sequence[complex]) -> tuple[int, int, int, int]:
    low = complex(min(each.real for each in points), min(each.imag for each in points)) - _MARGIN
    size = complex(max(each.real for each in points), max(each.imag for each in points)) + _MARGIN - low
    return round(low.real), round(low.imag), round(size.real), round(size.imag)
