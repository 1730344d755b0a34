"""Splits the sender's unions into branches, and finds the parts of the receiver that apply to each branch.

This serves only to word the reasons of a break. The proof itself does not use it.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from meshhub.schemas.nodes import Node, tags_differ
from meshhub.schemas.proof.search import Search
from meshhub.schemas.proof.terms import Claim, Claims, Mode
from meshhub.schemas.validator import fits_pattern

UNIONS = ("anyOf", "oneOf")
_OPENED = (*UNIONS, "allOf", "$ref")
_MOST_BRANCHES = 5000  # A union with more branches is not split.

Tags = dict[str, frozenset[Any]]  # See `Node.tags`.


class Branch(NamedTuple):
    """One alternative of the sender: the nodes that all hold in it, and the same as claims for the search."""

    nodes: list[Node]
    claims: Claims
    tags: Tags

    @property
    def name(self) -> frozenset[Any]:
        """Identifies the branch across versions of a schema: by its constant fields, or else by its field names."""
        constants = frozenset(tag for tag in self.tags.items() if len(tag[1]) == 1)
        return constants or frozenset(name for node in self.nodes for name in node.properties)


def allows(node: Node, kind: str, tags: Tags) -> bool:
    return kind in node.kinds and not (kind == "object" and tags_differ(node.tags, tags))


def _possible_branches(node: Node, union: str, kind: str, tags: Tags) -> list[Node]:
    return [
        each for each in (node.alternatives if union == "anyOf" else node.listed(union)) if allows(each, kind, tags)
    ]


def sender_branches(top: Node, receiver: Node, kind: str, search: Search) -> Iterator[Branch]:
    """Yields each alternative of the sender for values of `kind`.

    Several unions on one value multiply the alternatives, so among those, a union that the receiver also has is not
    split.
    """
    is_shared = cache(lambda: search.sameness.rules_of([receiver]))
    pending: list[tuple[list[Node], list[Node], list[Node], list[Node]]] = [([], [top], [], [])]
    for _ in range(_MOST_BRANCHES):
        if not pending:
            return
        nodes, entered, unions, whole = pending.pop()
        known = set(nodes)
        new = [each for node in entered for each in node.conjuncts if each not in known]
        met = [rule for each in new for rule in each.rules if not rule.keywords.keys().isdisjoint(UNIONS)]
        shared = dict.fromkeys(filter(is_shared(), met) if len(met) > 1 else ())
        nodes, unions, whole = nodes + new, unions + [each for each in met if each not in shared], [*whole, *shared]
        search.spend(3 + len(nodes) / 2)
        tags = {name: values for each in nodes for name, values in each.tags.items()}
        if unions:
            ways = _possible_branches(unions[0], next(iter(unions[0].keywords)), kind, tags)
            pending += [(nodes, [each], unions[1:], whole) for each in reversed(ways)]
        elif allows(top, kind, {}):
            own = (each.only(*(name for name in each.keywords if name not in _OPENED)) for each in nodes)
            yield Branch(nodes, tuple(Claim(each, Mode.SENT) for each in (*own, *whole)), tags)
    yield Branch(top.conjuncts, (Claim(top, Mode.SENT),), top.tags)


def receiver_parts(top: Node, kind: str, tags: Tags) -> tuple[list[Node], list[tuple[Node, str, bool]]]:
    """Returns the receiver's nodes that apply to a value of this kind and these tags, and its undecided unions.

    A union with exactly one possible branch adds that branch to the nodes. Each other union is returned as its node,
    its keyword, and whether any branch is possible.
    """
    nodes, seen, unions = list(top.conjuncts), set(top.conjuncts), []
    for node in nodes:
        for name in (name for name in UNIONS if name in node.keywords):
            ways = _possible_branches(node, name, kind, tags)
            if len(ways) == 1:
                nodes += [each for each in ways[0].conjuncts if each not in seen]
                seen.update(ways[0].conjuncts)
            else:
                unions.append((node, name, bool(ways)))
    return nodes, unions


def field_of(nodes: list[Node], name: str) -> list[Node]:
    """The schemas that a field of this name must meet."""
    found = []
    for node in nodes:
        own = [each for pattern, each in node.named("patternProperties").items() if fits_pattern(pattern, name)]
        own += [node.properties[name]] if name in node.properties else []
        found += own or [node.one("additionalProperties")]
    return found


def item_of(nodes: list[Node], index: int) -> list[Node]:
    """The schemas that the item at this index must meet."""
    prefixes = [(node, node.keywords.get("prefixItems", ())) for node in nodes]
    return [node.schema.node(prefix[index]) if index < len(prefix) else node.one("items") for node, prefix in prefixes]
