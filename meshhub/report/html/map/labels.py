"""Puts each label on its arrow, where it covers least. The arrows that matter most choose first."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import product

from meshhub.report.html.map.arrows import Arrow
from meshhub.report.html.map.curves import Curve

_Cells = set[tuple[int, int]]  # of a grid laid over the map

_PLACES = (0.5, 0.42, 0.58, 0.34, 0.66, 0.26, 0.74, 0.18, 0.82, 0.12, 0.88)
_LINE, _LETTER = 14, 6.2
_GRID = 8
_COVERED_TEXT = 10  # is this many times worse than a covered line


def extent_of(lines: Sequence[str]) -> complex:
    return complex(max(map(len, lines)) * _LETTER + 6, len(lines) * _LINE + 4)


def label_spots(
    arrows: Sequence[Arrow], routes: Sequence[Curve], centres: Mapping[str, complex], size: complex, is_roomy: bool
) -> list[complex]:
    """A crowded map shows brief labels, and the full ones of one application's arrows while it has the focus."""
    taken: _Cells = set().union(*(_cells(centre, size) for centre in centres.values()))
    in_focus: dict[str, _Cells] = {name: set() for name in centres}
    ways = [_way(route) if is_roomy else set() for route in routes]
    crossed = Counter(cell for way in ways for cell in way)
    spots = []
    for arrow, route, way in reversed(list(zip(arrows, routes, ways, strict=True))):
        full = extent_of(arrow.lines)
        shown = full if is_roomy else extent_of([arrow.label])
        ends = in_focus[arrow.caller], in_focus[arrow.receiver]
        costs: dict[complex, int] = {}
        for spot in _spots(arrow, route, centres[arrow.caller], shown):
            cells, full_cells = _cells(spot, shown), _cells(spot, full)
            text = len(cells & taken) + sum(len(full_cells & each) for each in ends)
            costs[spot] = _COVERED_TEXT * text + sum(crossed[cell] - (cell in way) for cell in crossed.keys() & cells)
            if not costs[spot]:
                break
        spots.append(best := min(costs, key=costs.__getitem__))
        if is_roomy or arrow.label:
            taken |= _cells(best, shown)
        for each in ends:
            each |= _cells(best, full)
    return spots[::-1]


def _spots(arrow: Arrow, route: Curve, caller: complex, extent: complex) -> list[complex]:
    if arrow.caller != arrow.receiver:
        return [route.at(place) for place in _PLACES]
    out = route.at(0.5) - caller  # a loop is too small to hold its label
    return [route.at(0.5) + out / abs(out) * (4 + (extent.real if abs(out.real) > abs(out.imag) else extent.imag) / 2)]


def _way(route: Curve) -> _Cells:
    points = (route.at(step / 64) / _GRID for step in range(65))
    return {(round(point.real), round(point.imag)) for point in points}


def _cells(centre: complex, size: complex) -> _Cells:
    low, high = (centre - size / 2) / _GRID, (centre + size / 2) / _GRID
    return set(product(range(round(low.real), round(high.real) + 1), range(round(low.imag), round(high.imag) + 1)))
