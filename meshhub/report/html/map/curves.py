"""The curves that arrows follow. Points are complex numbers, with y pointing down.

Where the ring has an arrow each way between two boxes, both bend to their own left and so stay apart.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

_CLEARANCE = 4 + 4j
_BERTH = 14 + 14j
_LOOP = 38


class Curve(NamedTuple):
    """A cubic Bézier curve."""

    start: complex
    leaving: complex
    arriving: complex
    end: complex

    def at(self, t: float) -> complex:
        s = 1 - t
        return s**3 * self.start + 3 * s * s * t * self.leaving + 3 * s * t * t * self.arriving + t**3 * self.end

    def head(self, length: float) -> str:
        """The arrowhead's outline."""
        back = _unit(self.arriving - self.end) * length
        corners = self.end - back * 0.3, self.end + back * (0.8 + 0.45j), self.end + back * (0.8 - 0.45j)
        return "M{}L{} {}Z".format(*map(_spelled, corners))


Route = list[Curve]  # a straight line joins each curve to the next


class Layout(NamedTuple):
    """The centre of each application's box, and a route for each arrow."""

    centres: dict[str, complex]
    routes: list[Route]


def path_of(route: Route) -> str:
    return "M" + "L".join("{}C{} {} {}".format(*map(_spelled, curve)) for curve in route)


def direct(start: complex, end: complex, half: complex, boxes: Sequence[complex], *, is_mutual: bool) -> Curve | None:
    """A gentle arc between two centres, if one keeps clear of the other boxes. `half` is half a box."""
    left = _unit(end - start) * -1j
    others = [box for box in boxes if box not in (start, end)]
    for bend in (46, 80) if is_mutual else (20, -20, 60, -60):
        middle = (start + end) / 2 + left * bend
        first, last = _border(start, middle, half), _border(end, middle, half)
        middle = (first + last) / 2 + left * math.copysign(min(abs(bend), abs(last - first) / 3.5), bend)
        curve = Curve(first, first + (middle - first) * 2 / 3, last + (middle - last) * 2 / 3, last)
        points = [curve.at(step / 16) for step in range(1, 16)]
        if not any(_within(point - box, half + _BERTH) for box in others for point in points):
            return curve
    return None


def inward(start: complex, end: complex) -> Curve:
    """A curve between two ports that runs through the empty middle of the ring."""
    reach = 36 + abs(end - start) * 0.3
    left = _unit(end - start) * -16j
    leaving, arriving = (port - _unit(port) * min(reach, abs(port) * 0.8) + left for port in (start, end))
    return Curve(start, leaving, arriving, end)


def port(centre: complex, half: complex, share: float) -> complex:
    """A point on the side of a box that faces the middle. `share` runs from -1 to 1 along that side."""
    half += _CLEARANCE
    if faces_sideways(centre, half):
        return centre + complex(-math.copysign(half.real, centre.real), share * half.imag * 0.7)
    return centre + complex(share * half.real * 0.1, -math.copysign(half.imag, centre.imag))


def faces_sideways(centre: complex, half: complex) -> bool:
    return abs(centre.real) > half.real / 2


def loop(centre: complex, half: complex) -> Curve:
    """A curve from a box to itself, on the side that faces away from the middle."""
    if faces_sideways(centre, half):
        out, depth = complex(math.copysign(1, centre.real)), half.real
    else:
        out, depth = (1j if centre.imag > 0 else -1j), half.imag
    side, along = centre + out * (depth + 2), out * 8j
    return Curve(side - along, side - along * 3 + out * _LOOP, side + along * 3 + out * _LOOP, side + along + out * 2)


def _within(offset: complex, half: complex) -> bool:
    return abs(offset.real) < half.real and abs(offset.imag) < half.imag


def _border(centre: complex, toward: complex, half: complex) -> complex:
    way, half = toward - centre, half + _CLEARANCE
    return centre + way / max(abs(way.real) / half.real, abs(way.imag) / half.imag)


def _unit(way: complex) -> complex:
    return way / abs(way) if way else 1


def _spelled(point: complex) -> str:
    return f"{point.real:.0f},{point.imag:.0f}"
