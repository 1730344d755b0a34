"""Tells whether two nodes say the same, word for word, apart from annotations and the names of definitions."""

from typing import Any

from meshhub.schemas.keywords import ONE_SCHEMA, REFERENCES, SCHEMA_LISTS, SCHEMA_MAPS, identity
from meshhub.schemas.nodes import Node

_HOLD_SCHEMAS = {*ONE_SCHEMA, *SCHEMA_LISTS, *SCHEMA_MAPS, "$ref"}

_Pair = tuple[Node, Node]


class Sameness:
    """Remembers its answers, so that asking at every level of a schema costs little more than asking once."""

    def __init__(self) -> None:
        self._known: dict[_Pair, bool] = {}
        self._words: dict[Node, Any] = {}

    def holds(self, one: Node, other: Node) -> bool:
        parents: dict[_Pair, _Pair | None] = {(one, other): None}
        pending = [(one, other)]
        while pending:
            pair = pending.pop()
            if pair[0] is pair[1] or self._known.get(pair):
                continue
            if pair in self._known or self._own_words(pair[0]) != self._own_words(pair[1]):
                above: _Pair | None = pair
                while above:
                    self._known[above], above = False, parents[above]
                return False
            theirs = dict(pair[1].children())
            for way, child in pair[0].children():
                if (child, theirs[way]) not in parents:
                    parents[child, theirs[way]] = pair
                    pending.append((child, theirs[way]))
        self._known |= dict.fromkeys(parents, True)
        return True

    def _own_words(self, node: Node) -> Any:
        if node not in self._words:
            plain = {name: value for name, value in node.keywords.items() if name not in _HOLD_SCHEMAS}
            words = (identity(plain), identity(node.others), {way for way, _ in node.children()})
            self._words[node] = node if REFERENCES & node.others.keys() else words
        return self._words[node]
