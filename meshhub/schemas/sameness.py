"""Tells whether two nodes are the same schema, ignoring annotations and the names of definitions."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from meshhub.schemas.allowance import Allowance
from meshhub.schemas.keywords import ONE_SCHEMA, REFERENCES, SCHEMA_LISTS, SCHEMA_MAPS, identity
from meshhub.schemas.nodes import Node

_HOLD_SCHEMAS = {*ONE_SCHEMA, *SCHEMA_LISTS, *SCHEMA_MAPS, "$ref"}

_Pair = tuple[Node, Node]


class Sameness:
    """Compares nodes and caches the answers, so asking at every level of a schema costs little more than once."""

    def __init__(self, allowance: Allowance) -> None:
        self._spend = allowance.spend
        self._sketches: dict[tuple[Node, int], int] = {}
        self._known: dict[_Pair, bool] = {}
        self._words: dict[Node, Any] = {}

    def holds(self, one: Node, other: Node) -> bool:
        parents: dict[_Pair, _Pair | None] = {(one, other): None}
        pending = [(one, other)]
        while pending:
            pair = pending.pop()
            if pair[0] is pair[1] or self._known.get(pair):
                continue
            if pair in self._known or self._own_keywords(pair[0]) != self._own_keywords(pair[1]):
                above: _Pair | None = pair
                while above:
                    self._known[above], above = False, parents[above]
                return False
            theirs = dict(pair[1].children())
            self._spend(2 + len(theirs) / 2)
            for way, child in pair[0].children():
                if (child, theirs[way]) not in parents:
                    parents[child, theirs[way]] = pair
                    pending.append((child, theirs[way]))
        self._known |= dict.fromkeys(parents, True)
        return True

    def rules_of(self, nodes: Iterable[Node]) -> Callable[[Node], bool]:
        """Returns a function that tells whether a given rule also occurs in `nodes` or in any of their branches."""
        by_sketch = defaultdict(list)
        for each in (each for node in nodes for each in node.in_place):
            self._spend(0.5)
            for rule in each.rules:
                by_sketch[self.sketch(rule)].append(rule)
        return lambda rule: any(self.holds(rule, each) for each in by_sketch.get(self.sketch(rule), ()))

    def sketch(self, node: Node, depth: int = 3) -> int:
        """A hash of the node's top levels. Equal nodes have equal sketches, so most pairs need no comparison."""
        if (node, depth) not in self._sketches:
            below = frozenset((way, self.sketch(child, depth - 1)) for way, child in node.children()) if depth else ()
            self._spend(4)
            self._sketches[node, depth] = hash((self._own_keywords(node), below))
        return self._sketches[node, depth]

    def _own_keywords(self, node: Node) -> Any:
        if node not in self._words:
            plain = {name: value for name, value in node.keywords.items() if name not in _HOLD_SCHEMAS}
            ways = frozenset(way for way, _ in node.children())
            self._spend(4 + 2 * len(ways) + len(plain.get("enum", ())) / 10)
            words = (identity(plain), identity(node.others), ways)
            self._words[node] = node if REFERENCES & node.others.keys() else words
        return self._words[node]
