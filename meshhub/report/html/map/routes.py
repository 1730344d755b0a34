"""Chooses each arrow's curve: an arc where there is room, else through the middle, where no box is."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from meshhub.report.html.map import curves
from meshhub.report.html.map.arrows import Arrow


def routes_of(
    arrows: Sequence[Arrow], centres: Mapping[str, complex], half: complex, is_roomy: bool
) -> list[curves.Curve]:
    """`half` is half a box."""
    ports = _ports(arrows, centres, half)
    pairs = {(arrow.caller, arrow.receiver) for arrow in arrows}
    routes = []
    for number, arrow in enumerate(arrows):
        start, end = centres[arrow.caller], centres[arrow.receiver]
        if arrow.caller == arrow.receiver:
            routes.append(curves.loop(start, half))
        else:
            is_mutual = (arrow.receiver, arrow.caller) in pairs
            arc = curves.direct(start, end, half, list(centres.values()), is_mutual=is_mutual) if is_roomy else None
            routes.append(arc or curves.inward(ports[arrow.caller, number], ports[arrow.receiver, number]))
    return routes


def _ports(arrows: Sequence[Arrow], centres: Mapping[str, complex], half: complex) -> dict[tuple[str, int], complex]:
    """By box and arrow. They follow the order of the far ends, so the arrows of a box do not cross as they leave."""
    ends: defaultdict[str, list[tuple[float, float, int]]] = defaultdict(list)
    for number, arrow in enumerate(arrows):
        for near, far, turn in ((arrow.caller, arrow.receiver, 1j), (arrow.receiver, arrow.caller, -1j)):
            along = -1j if curves.faces_sideways(centres[near], half) else 1
            own_left = centres[near] * turn  # parts the two arrows of a pair
            ends[near].append(((centres[far] * along).real, (own_left * along).real, number))
    return {
        (name, number): curves.port(centres[name], half, (2 * rank + 1) / len(own) - 1)
        for name, own in ends.items()
        for rank, (*_, number) in enumerate(sorted(own))
    }
