"""The layered map: columns from left to right, each box as near to its neighbours' height as the others allow.

An arrow passes a column in a lane between its boxes. In a large mesh all arrows to one receiver share their lanes,
which keeps it from turning into a tangle.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from meshhub.report.html.map.curves import Curve, Layout, Route
from meshhub.report.html.map.layers import columns_of

_WIDTH = 1180
_ROOMY_WIDTH = 1400  # large boxes can still be read when the drawing is scaled down to fit
_LEAST_GAP, _LEAST_ROOMY_GAP, _MOST_GAP = 72, 104, 210  # between columns
_SWEEPS = 6


class _Stop(NamedTuple):
    """An application's box, or a lane that leads to it."""

    column: int
    name: str
    is_lane: bool
    caller: str = ""  # of a lane that is not shared


def flow(
    names: Sequence[str], pairs: Sequence[tuple[str, str]], size: complex, entries: Sequence[str], *, is_roomy: bool
) -> Layout:
    """Applications that no arrow joins to another stand in rows below the rest."""
    spacing, lane = (70, 36) if is_roomy else (12, 5)  # a roomy map keeps each arrow and its label apart
    most = int(((_ROOMY_WIDTH if is_roomy else _WIDTH) + _LEAST_GAP) / (size.real + _LEAST_GAP))
    columns = columns_of([pair for pair in pairs if pair[0] != pair[1]], most, entries)
    gap = (_WIDTH - size.real) / max(len(columns) - 1, 1) - size.real
    step = size.real + min(max(gap, _LEAST_ROOMY_GAP if is_roomy else _LEAST_GAP), _MOST_GAP)
    boxes = {name: _Stop(number, name, False) for number, column in enumerate(columns) for name in column}
    ways = {pair: _way(boxes[pair[0]], boxes[pair[1]], not is_roomy) for pair in pairs if pair[0] != pair[1]}
    heights = _heights(list(ways.values()), size.imag + spacing, lane)
    points = {stop: complex(stop.column * step, y) for stop, y in heights.items()}
    centres = {name: points[stop] for name, stop in boxes.items()}
    top = max((point.imag + size.imag + 44 for point in points.values()), default=0)
    for number, name in enumerate(name for name in names if name not in boxes):
        row, column = divmod(number, most)
        centres[name] = complex(column * (size.real + _LEAST_GAP), top + row * (size.imag + spacing))
    routes = [
        _route([points[stop] for stop in ways[pair]], size / 2) if pair in ways else _loop(centres[pair[0]], size / 2)
        for pair in pairs
    ]
    return Layout(centres, routes)


def _way(start: _Stop, end: _Stop, is_shared: bool) -> list[_Stop]:
    forward = 1 if end.column > start.column else -1
    passed = range(start.column + forward, end.column, forward)
    return [start, *(_Stop(column, end.name, True, "" if is_shared else start.name) for column in passed), end]


def _heights(ways: Sequence[Sequence[_Stop]], box_height: float, lane: float) -> dict[_Stop, float]:
    neighbours: defaultdict[_Stop, list[_Stop]] = defaultdict(list)
    for one, other in sorted({leg for way in ways for leg in pairwise(way)}):
        neighbours[one].append(other)
        neighbours[other].append(one)
    columns: list[list[_Stop]] = [[] for _ in {stop.column for stop in neighbours}]
    for stop in sorted(neighbours):
        columns[stop.column].append(stop)
    heights = dict.fromkeys(neighbours, 0.0)
    for column in [*columns, *columns[::-1]] * _SWEEPS:
        wanted = {stop: fmean([heights[each] for each in neighbours[stop]]) for stop in column}
        column.sort(key=wanted.__getitem__)
        sizes = [lane if stop.is_lane else box_height for stop in column]
        heights.update(zip(column, _stacked([wanted[stop] for stop in column], sizes), strict=True))
    return heights


def _stacked(wanted: Sequence[float], sizes: Sequence[float]) -> list[float]:
    """The centres nearest to `wanted` that keep their order and do not overlap. Boxes that collide move together."""
    offsets, total = [], 0.0
    runs: list[tuple[float, int]] = []  # the sum of each run's shifts, and its length
    for height, size in zip(wanted, sizes, strict=True):
        offsets.append(total + size / 2)
        total += size
        shifts, count = height - offsets[-1], 1
        while runs and runs[-1][0] / runs[-1][1] > shifts / count:
            earlier = runs.pop()
            shifts, count = shifts + earlier[0], count + earlier[1]
        runs.append((shifts, count))
    moves = [shifts / count for shifts, count in runs for _ in range(count)]
    return [offset + move for offset, move in zip(offsets, moves, strict=True)]


def _route(points: Sequence[complex], half: complex) -> Route:
    """Forward arrows meet a box at the middle of its sides, and the others below that."""
    start, end, low = points[0], points[-1], half.imag * 0.55j
    if start.real == end.real:
        start, end = start + half.real, end + half.real + 3 + low
        bulge = min(20 + abs(end - start) / 9, _LEAST_GAP * 0.75)
        return [Curve(start, start + bulge, end + bulge, end)]
    side, drop = (half.real, 0j) if end.real > start.real else (-half.real, low)
    exits = [start + side + drop, *(point + side for point in points[1:-1])]
    entries = [*(point - side for point in points[1:-1]), end - side * (1 + 3 / half.real) + drop]
    return [
        Curve(one, one + (other - one).real * 0.45, other - (other - one).real * 0.55, other)
        for one, other in zip(exits, entries, strict=True)
    ]


def _loop(centre: complex, half: complex) -> Route:
    start, end = centre + half.real - half.imag * 0.7j, centre + half.real + 3 + half.imag * 0.55j
    return [Curve(start, start + 34 - 10j, end + 30 + 6j, end)]
