"""Which fields and items `unevaluatedProperties` and `unevaluatedItems` leave to other keywords.

Under a union or a condition that depends on the value, so there are two answers: what is surely left to others, and
what may be. `None` means everything.
"""

from meshhub.schemas.keywords import REFERENCES
from meshhub.schemas.nodes import Node

_Names = tuple[frozenset[str], tuple[str, ...]] | None  # names, and patterns of names


def evaluated_names(node: Node) -> tuple[_Names, _Names]:
    def among(nodes: list[Node]) -> _Names:
        if _takes_the_rest(node, nodes, "additionalProperties", "unevaluatedProperties"):
            return None
        patterns = {pattern for each in nodes for pattern in each.keywords.get("patternProperties", ())}
        return frozenset(name for each in nodes for name in each.properties), tuple(sorted(patterns))

    possible = node.in_place
    return among(node.conjuncts), None if _is_hidden(possible) else among(possible)


def evaluated_items(node: Node) -> tuple[int | None, int | None]:
    def among(nodes: list[Node]) -> int | None:
        if _takes_the_rest(node, nodes, "items", "unevaluatedItems"):
            return None
        return max(len(each.keywords.get("prefixItems", ())) for each in nodes)

    possible = node.in_place
    is_open = _is_hidden(possible) or any("contains" in each.keywords for each in possible)
    return among(node.conjuncts), None if is_open else among(possible)


def _takes_the_rest(top: Node, nodes: list[Node], plain: str, unevaluated: str) -> bool:
    return any(plain in each.keywords or (each is not top and unevaluated in each.keywords) for each in nodes)


def _is_hidden(nodes: list[Node]) -> bool:
    return any(REFERENCES & each.others.keys() for each in nodes)
