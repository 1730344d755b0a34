"""Says where a receiver refuses what a sender allows, by asking the search about each place and each keyword."""

from collections.abc import Iterator
from typing import Any

from meshhub.common import limits
from meshhub.schemas.nodes import Node
from meshhub.schemas.proof.search import Search
from meshhub.schemas.proof.terms import OUT_OF_STEPS
from meshhub.schemas.walk import Walk
from meshhub.schemas.ways import Place, Refusal


def refusals(sender: Node, receiver: Node, search: Search) -> Iterator[Refusal]:
    """Depth first. A place that fields share is reported under each, up to a point, and never below itself."""
    walk, seen, repeats = Walk(search), set(), 0
    trail: dict[Any, Iterator[Refusal | Place]] = {None: iter([Place((), sender, receiver)])}
    while trail:
        each = next(trail[next(reversed(trail))], None)
        if each is None:
            trail.popitem()
        elif isinstance(each, Refusal):
            yield each
            if each.reason.rule == OUT_OF_STEPS:
                return
        elif (pair := (_meaning(each.sender), _meaning(each.receiver))) not in trail:
            repeats += pair in seen
            if pair not in seen or repeats <= limits.SCHEMA_REASONS:
                seen.add(pair)
                trail[pair] = walk.at(each)


def _meaning(node: Node) -> frozenset[Node]:
    return frozenset(each for each in node.conjuncts if each.others or each.keywords.keys() - {"$ref", "allOf"})
