"""Places each execution in its tree, in one pass that is linear however deep or wide the trees are."""

from collections.abc import Callable, Iterable, Sequence

from meshhub.engine.engine import Engine

PLACE_COLUMNS = {"node_id": "bigint", "root_id": "bigint", "tree_order": "bigint", "depth": "bigint"}


def provide_tree_places(engine: Engine) -> None:
    def records_oldest_first() -> list[int]:
        return [node for (node,) in engine.tuples("trees/records_oldest_first")]

    def places() -> list[tuple[int, int, int, int]]:
        return place_nodes(engine.tuples("trees/branches_in_order"), records_oldest_first)

    engine.provide_rows("tree_places", PLACE_COLUMNS, places)


def place_nodes(
    branches: Sequence[tuple[int, int | None]], records_oldest_first: Callable[[], Iterable[int]]
) -> list[tuple[int, int, int, int]]:
    """Rows of `PLACE_COLUMNS`. `branches` pairs each node with the one it is under, siblings in their order."""
    below: dict[int | None, list[int]] = {}
    for node, under in branches:
        below.setdefault(under, []).append(node)
    places: list[tuple[int, int, int, int]] = []

    def walk(root: int) -> None:
        pending = [(root, 0)]
        while pending:
            node, depth = pending.pop()
            places.append((node, root, len(places), depth))
            if node in below:
                pending += [(each, depth + 1) for each in reversed(below[node]) if each != root]

    for root in below.get(None, ()):
        walk(root)
    if len(places) < len(branches):
        on_cycles = _on_cycles(dict(branches), {place[0] for place in places})
        for record in records_oldest_first():
            if record in on_cycles:
                start = len(places)
                walk(record)
                on_cycles.difference_update(place[0] for place in places[start:])
    return places


def _on_cycles(above: dict[int, int | None], seen: set[int]) -> set[int]:
    """What no root reaches is on a cycle or hangs from one, so a climb from it ends by meeting itself or another."""
    on_cycles = set()
    for start in above:
        climbed, node = [], start
        while node not in seen:
            seen.add(node)
            climbed.append(node)
            node = above[node] or node
        if node in climbed:
            on_cycles.update(climbed[climbed.index(node) :])
    return on_cycles
