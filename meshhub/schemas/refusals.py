"""Says where a receiver refuses what a sender allows, by asking the search about each place and each keyword."""

from collections.abc import Iterator
from typing import Any

from meshhub.common import limits
from meshhub.schemas.allowance import OutOfSteps
from meshhub.schemas.nodes import Node
from meshhub.schemas.outcome import reason_at
from meshhub.schemas.proof.search import Search
from meshhub.schemas.proof.terms import OUT_OF_STEPS
from meshhub.schemas.walk import Walk
from meshhub.schemas.ways import Place, Refusal
from meshhub.schemas.wording import doubt_words


def refusals(sender: Node, receiver: Node, search: Search) -> Iterator[Refusal]:
    """Depth first. A place that fields share is reported under each, up to a point, and never below itself."""
    walk, seen, repeats = Walk(search), set(), 0
    trail: dict[Any, Iterator[Refusal | Place]] = {None: iter([Place((), sender, receiver)])}
    while trail:
        try:
            search.spend(5)
            each = next(trail[next(reversed(trail))], None)
        except OutOfSteps:
            each = Refusal((), None, reason_at("", OUT_OF_STEPS, doubt_words(OUT_OF_STEPS)), is_doubt=True)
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
