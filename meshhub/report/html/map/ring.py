"""The ring: boxes in name order on an ellipse. An arrow is an arc where there is room, else it crosses the middle."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from meshhub.report.html.map import curves
from meshhub.report.html.map.ellipse import place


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
    """By box and arrow. They follow the order of the far ends, so the arrows of a box do not cross as they leave."""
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
