"""Sorts applications into the columns of the flow: entry points first, and the most depended on last."""

import math
from collections.abc import Mapping, Sequence

Neighbours = Mapping[str, set[str]]

_TALL = 14  # boxes in a column, past which it is split if there is room for another


def columns_of(pairs: Sequence[tuple[str, str]], most: int, entries: Sequence[str] = ()) -> list[list[str]]:
    """At most that many columns of the applications in these pairs of caller and receiver.

    `entries` make up the first column, even if others call them too. Of the rest, each receiver stands to the right of
    its callers, where the mesh has no cycle and is no deeper than there are columns.
    """
    names = sorted({name for pair in pairs for name in pair})
    first = [name for name in entries if name in names] if most > 1 else []
    if not first:
        return _layered(names, pairs, most)
    others = [name for name in names if name not in first]
    return [first, *_layered(others, [pair for pair in pairs if set(pair).isdisjoint(first)], most - 1)]


def _layered(names: Sequence[str], pairs: Sequence[tuple[str, str]], most: int) -> list[list[str]]:
    receivers: dict[str, set[str]] = {name: set() for name in names}
    callers: dict[str, set[str]] = {name: set() for name in receivers}
    for caller, receiver in pairs:
        receivers[caller].add(receiver)
        callers[receiver].add(caller)
    order = _callers_first(callers, receivers)
    depth, height = _steps(order, callers), _steps(order[::-1], receivers)
    deepest = max(depth.values(), default=-1)
    if deepest >= most:
        order.sort(key=lambda name: (bool(callers[name]), depth[name] - height[name]))
        size = math.ceil(len(order) / most)
        return [order[start : start + size] for start in range(0, len(order), size)]
    columns = [[name for name in order if depth[name] == step] for step in range(deepest + 1)]
    while 0 < len(columns) < most and len(tallest := max(columns, key=len)) > _TALL:
        place, half = columns.index(tallest), len(tallest) // 2
        columns[place : place + 1] = tallest[:half], tallest[half:]
    return columns


def _callers_first(callers: Neighbours, receivers: Neighbours) -> list[str]:
    """An order in which few calls lead backwards, by the greedy rule of Eades, Lin and Smyth."""
    called = {name: len(each) for name, each in callers.items()}
    calling = {name: len(each) for name, each in receivers.items()}
    front: list[str] = []
    back: list[str] = []
    while called:
        if leaves := [name for name in called if not calling[name]]:
            back += (taken := leaves)
        else:
            entries = [name for name in called if not called[name]]
            front += (taken := entries or [max(called, key=lambda name: calling[name] - called[name])])
        for name in taken:
            del called[name]
            for caller in callers[name]:
                calling[caller] -= 1
            for receiver in receivers[name] & called.keys():
                called[receiver] -= 1
    return front + back[::-1]


def _steps(order: Sequence[str], before: Neighbours) -> dict[str, int]:
    """The length of the longest chain of calls to each application, ignoring calls that run against `order`."""
    steps: dict[str, int] = {}
    for name in order:
        steps[name] = max((steps[each] + 1 for each in before[name] if each in steps), default=0)
    return steps
