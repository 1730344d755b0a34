"""The ring: boxes in name order on an ellipse. An arrow is an arc where there is room, else it crosses the middle."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise

from meshhub.report.html.map import curves


def ring(names: Sequence[str], pairs: Sequence[tuple[str, str]], size: complex, *, is_roomy: bool) -> curves.Layout:
    if is_roomy:
        radii = complex(min(300 + 25 * len(names), 590 - size.real / 2), 130 if len(names) < 5 else 190)
    else:
        radii = complex(580 - size.real / 2, 280)
    centres = dict(zip(names, place(len(names), size + (70 + 56j if is_roomy else 10 + 7j), radii), strict=True))
    half, joined = size / 2, set(pairs)
    ports = _ports(pairs, centres, half)
    routes = []
    for number, (caller, receiver) in enumerate(pairs):
        start, end = centres[caller], centres[receiver]
        if caller == receiver:
            routes.append([curves.loop(start, half)])
        else:
            is_mutual = (receiver, caller) in joined
            arc = curves.direct(start, end, half, list(centres.values()), is_mutual=is_mutual) if is_roomy else None
            routes.append([arc or curves.inward(ports[caller, number], ports[receiver, number])])
    return curves.Layout(centres, routes)


def _ports(
    pairs: Sequence[tuple[str, str]], centres: Mapping[str, complex], half: complex
) -> dict[tuple[str, int], complex]:
    """The point where each arrow meets each of its boxes. They are ordered so that a box's arrows do not cross."""
    ends: defaultdict[str, list[tuple[float, float, int]]] = defaultdict(list)
    for number, (caller, receiver) in enumerate(pairs):
        for near, far, turn in ((caller, receiver, 1j), (receiver, caller, -1j)):
            along = -1j if curves.faces_sideways(centres[near], half) else 1
            own_left = centres[near] * turn  # parts the two arrows of a pair
            ends[near].append(((centres[far] * along).real, (own_left * along).real, number))
    return {
        (name, number): curves.port(centres[name], half, (2 * rank + 1) / len(own) - 1)
        for name, own in ends.items()
        for rank, (*_, number) in enumerate(sorted(own))
    }


_SAMPLES_A_BOX = 24
_WIDER, _TALLER = 1.004, 1.02  # a page scrolls down more easily than across


def place(count: int, cell: complex, radii: complex) -> list[complex]:
    """The centres of `count` cells, clockwise from the top of an ellipse that grows from `radii` until none overlap.

    Points are complex numbers, with the centre at 0 and y pointing down.
    """
    if count < 2:
        return [0j] * count
    if count == 2:
        return [complex(-radii.real * 0.6), complex(radii.real * 0.6)]
    # Measured in cells, the way around is four times the diagonal of the radii.
    across = max(radii.real / cell.real, math.sqrt(count) / 4.9)
    down = max(radii.imag / cell.imag, math.sqrt(max((count / 4) ** 2 - across**2, 0)))
    while _overlap(points := _evenly_around(count, across, down)):
        across, down = across * _WIDER, down * _TALLER
    return [complex(point.real * cell.real, point.imag * cell.imag) for point in points]


def _evenly_around(count: int, across: float, down: float) -> list[complex]:
    """Spaces `count` points evenly on an ellipse. Distance is the larger of the steps across and down."""
    samples = count * _SAMPLES_A_BOX

    def at(sample: float) -> complex:
        angle = math.tau * sample / samples
        return complex(across * math.sin(angle), -down * math.cos(angle))

    way = [0.0, *accumulate(_apart(*step) for step in pairwise(map(at, range(samples + 1))))]
    points = []
    for number in range(count):
        wanted = way[-1] * number / count
        after = bisect_left(way, wanted, lo=1)
        points.append(at(after - (way[after] - wanted) / (way[after] - way[after - 1])))
    return points


def _apart(one: complex, other: complex) -> float:
    return max(abs(one.real - other.real), abs(one.imag - other.imag))


def _overlap(points: list[complex]) -> bool:
    by_height = sorted(points, key=lambda point: point.imag)
    for number, point in enumerate(by_height):
        for later in range(number + 1, len(by_height)):
            if by_height[later].imag - point.imag >= 1:
                break
            if _apart(point, by_height[later]) < 1:
                return True
    return False
