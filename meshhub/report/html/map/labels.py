"""Puts labels on arrows so that none covers a box or another label. The arrows that matter most choose first."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple

from meshhub.report.html.map.arrows import Arrow
from meshhub.report.html.map.curves import Layout, Route
from meshhub.report.html.map.lettering import width_of

_Cells = set[tuple[int, int]]  # of a grid laid over the map

_PLACES = (0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8)
_LINE, _FONT = 14, 11
_GRID = 6


class Label(NamedTuple):
    arrow: Arrow
    lines: Sequence[str]
    centre: complex
    size: complex


def labels_of(wanted: Sequence[tuple[Arrow, Route]], layout: Layout, box: complex, *, is_roomy: bool) -> list[Label]:
    """A roomy map has full labels that avoid other arrows. A label with no room is brief, or else left out."""
    taken: _Cells = set().union(*(_cells(centre, box) for centre in layout.centres.values()))
    ways = [_way(route) if is_roomy else set() for _, route in wanted]
    crossed = Counter(cell for way in ways for cell in way)
    labels = []
    for (arrow, route), way in reversed(list(zip(wanted, ways, strict=True))):
        for lines in [arrow.lines, [arrow.label]] if is_roomy else [[arrow.label]]:
            size = complex(round(max(width_of(line, _FONT) for line in lines)) + 6, len(lines) * _LINE + 2)
            costs: dict[complex, int] = {}
            for spot in _spots(arrow, route, layout.centres[arrow.caller], size):
                if taken.isdisjoint(cells := _cells(spot, size)):
                    costs[spot] = sum(crossed[cell] - (cell in way) for cell in crossed.keys() & cells)
                    if not costs[spot]:
                        break
            if costs:
                labels.append(Label(arrow, lines, best := min(costs, key=costs.__getitem__), size))
                taken |= _cells(best, size)
                break
    return labels


def _spots(arrow: Arrow, route: Route, caller: complex, size: complex) -> Iterator[complex]:
    if arrow.caller != arrow.receiver:
        yield from ((one.end + other.start) / 2 for one, other in pairwise(route))  # the straight stretches
        yield from (curve.at(place) for curve in route for place in _PLACES)
    if arrow.caller == arrow.receiver or abs(route[0].start - route[-1].end) < 2 * size.real:
        middle = route[0].at(0.5)  # of an arrow too short to hold its label, which then stands beside it
        out = middle - (caller if arrow.caller == arrow.receiver else (route[0].start + route[0].end) / 2) or 1j
        yield middle + out / abs(out) * (4 + (size.real if abs(out.real) > abs(out.imag) else size.imag) / 2)


def _way(route: Route) -> _Cells:
    points = (curve.at(step / 64) / _GRID for curve in route for step in range(65))
    return {(math.floor(point.real), math.floor(point.imag)) for point in points}


def _cells(centre: complex, size: complex) -> _Cells:
    low, high = (centre - size / 2 - (1 + 1j)) / _GRID, (centre + size / 2 + (1 + 1j)) / _GRID
    across, down = range(math.floor(low.real), math.ceil(high.real)), range(math.floor(low.imag), math.ceil(high.imag))
    return set(product(across, down))
