"""Places boxes clockwise from the top of an ellipse, which grows until no two of them overlap.

Points are complex numbers, with the centre at 0 and y pointing down.
"""

import math
from bisect import bisect_left
from itertools import accumulate, pairwise

_SAMPLES_A_BOX = 24
_WIDER, _TALLER = 1.004, 1.02  # a page scrolls down more easily than across


def place(count: int, cell: complex, radii: complex) -> list[complex]:
    """The centres of `count` cells of that size. `radii` are the least that the ellipse may have."""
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
    """Evenly as boxes count distance: by the larger of the steps across and down."""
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
