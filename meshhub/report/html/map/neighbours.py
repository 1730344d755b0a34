"""The small map of one application, between those that call it and those that it calls."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from meshhub.common import limits
from meshhub.report.html.map.arrows import Arrow


class Side(NamedTuple):
    """The most important `arrows`, which are drawn, and the `others`."""

    arrows: list[Arrow]
    others: list[Arrow]


class Neighbours(NamedTuple):
    callers: Side
    receivers: Side


def neighbours_of(names: Iterable[str], arrows: Sequence[Arrow]) -> dict[str, Neighbours]:
    """The callers and receivers of each application. `arrows` must be sorted with the most important last."""
    sides: dict[str, tuple[list[Arrow], list[Arrow]]] = {name: ([], []) for name in names}
    for arrow in reversed(arrows):
        if arrow.receiver in sides:
            sides[arrow.receiver][0].append(arrow)
        if arrow.caller in sides:
            sides[arrow.caller][1].append(arrow)
    most = limits.PAGE_NEIGHBOURS
    return {name: Neighbours(*(Side(each[:most], each[most:]) for each in both)) for name, both in sides.items()}
