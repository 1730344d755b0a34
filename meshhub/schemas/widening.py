"""A quick proof for the commonest change: the receiver keeps the sender's shape and only loosens it.

The two schemas are walked side by side, and each of the receiver's keywords must follow from the same keyword of the
sender. That costs a few steps a field where the full search takes about a hundred, so very large schemas are proved
too. A `False` only means that this proof does not apply: the full search then decides.
"""

from collections.abc import Iterator

from meshhub.schemas.allowance import Allowance, OutOfSteps
from meshhub.schemas.nodes import Node, tags_differ
from meshhub.schemas.sameness import Sameness

_SHARE_OF_STEPS = 0.4  # These steps are extra, so that trying this proof takes none from the search.
_LOWER_BOUNDS = {"minimum", "exclusiveMinimum", "minLength", "minItems"}
_UPPER_BOUNDS = {"maximum", "exclusiveMaximum", "maxLength", "maxItems"}
_MUST_BE_EQUAL = {"pattern", "format", "multipleOf", "uniqueItems"}
_SIMPLE_KEYWORDS = {
    "type", "enum", "const", "required", "properties", "additionalProperties", "items",
    *_LOWER_BOUNDS, *_UPPER_BOUNDS, *_MUST_BE_EQUAL,
}  # fmt: skip

_Pair = tuple[Node, Node]  # The sender's node, then the receiver's.


class _DoesNotApply(Exception):
    pass


def only_widens(sender: Node, receiver: Node) -> bool:
    """Whether this proof shows that the receiver accepts every value that the sender allows."""
    allowance = Allowance(_SHARE_OF_STEPS)
    sameness = Sameness(allowance)
    # A pair is checked once. Values are finite, so a pair that comes up again below itself needs no second proof.
    pending, seen = [(sender, receiver)], {(sender, receiver)}
    try:
        while pending:
            allowance.spend(3)
            for pair in _pairs_below(*pending.pop(), allowance, sameness):
                allowance.spend(1)
                if pair not in seen:
                    seen.add(pair)
                    pending.append(pair)
    except (_DoesNotApply, OutOfSteps):
        return False
    return True


def _pairs_below(sender: Node, receiver: Node, allowance: Allowance, sameness: Sameness) -> Iterator[_Pair]:
    """Checks the keywords of one pair of nodes, and yields the further pairs that its proof depends on."""
    if receiver.is_anything or sender.written is False:
        return
    if _has_only(sender, "$ref"):
        yield sender.one("$ref"), receiver
    elif _has_only(receiver, "$ref"):
        yield sender, receiver.one("$ref")
    elif _has_only(sender, "anyOf"):
        yield from ((branch, receiver) for branch in sender.alternatives)
    elif _has_only(receiver, "anyOf"):
        yield sender, _likely_branch(sender, receiver.alternatives, allowance)
    elif _is_simple(sender) and _is_simple(receiver):
        listed = (node.keywords.get(name, ()) for node in (sender, receiver) for name in ("enum", "required"))
        allowance.spend((sum(map(len, listed)) + len(sender.properties)) / 10)
        if not all(_is_promised(name, sender, receiver) for name in receiver.keywords):
            raise _DoesNotApply
        if "items" in receiver.keywords:
            yield sender.one("items"), receiver.one("items")
        yield from _field_pairs(sender, receiver, allowance)
    elif not sameness.holds(sender, receiver):
        raise _DoesNotApply


def _is_simple(node: Node) -> bool:
    """Objects and arrays that an `enum` lists are left to the search, which validates each of them."""
    lists_containers = node.values is not None and (node.may_be("object") or node.may_be("array"))
    return not node.others and node.keywords.keys() <= _SIMPLE_KEYWORDS and not lists_containers


def _has_only(node: Node, keyword: str) -> bool:
    return not node.others and node.keywords.keys() == {keyword}


def _likely_branch(sender: Node, branches: list[Node], allowance: Allowance) -> Node:
    """The first branch of the receiver's union that is not ruled out by its type or its required fields."""
    for branch in branches:
        allowance.spend(0.5 + len(branch.required) / 10)
        may_fit = set(sender.kinds) <= set(branch.kinds) and branch.required <= sender.required
        if may_fit and not tags_differ(sender.tags, branch.tags):
            return branch
    raise _DoesNotApply


def _is_promised(keyword: str, sender: Node, receiver: Node) -> bool:
    """Whether the sender's own keyword is at least as strict. Keywords that hold schemas are left to the caller."""
    promised, demanded = sender.keywords.get(keyword), receiver.keywords[keyword]
    if keyword in ("properties", "additionalProperties", "items"):
        return True
    if keyword in ("enum", "const"):
        return sender.values is not None and sender.values.keys() <= (receiver.values or {}).keys()
    if keyword == "required":
        return set(demanded) <= set(promised or ())
    if promised is None:
        return False
    if keyword == "type":
        return all(name in demanded or (name == "integer" and "number" in demanded) for name in promised)
    if keyword in _MUST_BE_EQUAL:
        return bool(promised == demanded)
    return bool(promised >= demanded if keyword in _LOWER_BOUNDS else promised <= demanded)


def _field_pairs(sender: Node, receiver: Node, allowance: Allowance) -> Iterator[_Pair]:
    if receiver.keywords.keys().isdisjoint(("properties", "additionalProperties")):
        return
    sent_rest, accepted_rest = sender.one("additionalProperties"), receiver.one("additionalProperties")
    named = dict.fromkeys(sender.keywords.get("required", ()), sent_rest) | sender.properties
    yield from ((field, receiver.properties.get(name, accepted_rest)) for name, field in named.items())
    # By convention, a sender that lists `properties` and says nothing of other fields sends no others.
    if "properties" not in sender.keywords or "additionalProperties" in sender.keywords:
        allowance.spend(len(receiver.properties) / 10)
        yield sent_rest, accepted_rest
        yield from ((sent_rest, field) for name, field in receiver.properties.items() if name not in named)
