"""Turns a claim into a formula: what each keyword requires of a value, or the ways in which a value can fail it.

Where a keyword is not fully understood, the formula allows too much and never too little. So "no such value" is still a
proof.
"""

from itertools import accumulate
from typing import Any

from meshhub.schemas.keywords import kind_of
from meshhub.schemas.nodes import Node
from meshhub.schemas.proof.terms import (
    ALWAYS,
    CONDITIONS_TURN,
    NEVER,
    OTHERS_TURN,
    SENDERS_TURN,
    All,
    Claim,
    Fact,
    Mode,
    Rules,
    Some,
    must_fail,
    must_hold,
)
from meshhub.schemas.proof.typed_keywords import OF_KIND

_SIZED = {"string": "Length", "array": "Items", "object": "Properties"}


def formula_of(claim: Claim, kind: str) -> All | Some:
    node, mode = claim
    if not node.may_be(kind):
        return ALWAYS if mode is Mode.FAILS else NEVER
    rules = list(_rules(node, kind, Mode.HOLDS if mode is Mode.FAILS else mode))
    if mode is Mode.FAILS:
        return Some([fails for _, fails in rules if fails is not NEVER], tags=node.tags if kind == "object" else None)
    return All([holds for holds, _ in rules if holds is not ALWAYS])


def _rules(node: Node, kind: str, mode: Mode) -> Rules:
    keywords = node.keywords
    if node.values is not None:
        yield _listed_values(node, kind)
    if kind in _SIZED:
        if (least := keywords.get(f"min{_SIZED[kind]}")) is not None:
            yield Fact("least", (least, node)), Fact("most", least - 1)
        if (most := keywords.get(f"max{_SIZED[kind]}")) is not None:
            yield Fact("most", most), Fact("least", (most + 1, node))
    if kind in OF_KIND:
        yield from OF_KIND[kind](node, mode)
    if node.is_one_rule:
        yield from _of_rule(node, kind, mode)
    else:
        parts = [*([node.one("$ref")] if "$ref" in keywords else []), *node.listed("allOf"), *node.rules]
        yield from ((Claim(each, mode), must_fail(each)) for each in parts)
    yield from ((ALWAYS, Fact("doubt", name)) for name in node.others)


def _listed_values(node: Node, kind: str) -> tuple[Any, Any]:
    values = {key: value for key, value in (node.values or {}).items() if kind_of(value) == kind}
    if kind not in ("array", "object"):
        return Fact("among", values), Fact("other than", values)
    shapes = [node.schema.node(_shape_of(value)) for value in values.values()]
    holds = Fact("among", values) if node.schema.is_sender else Some(list(map(must_hold, shapes)))
    return holds, All(list(map(must_fail, shapes)))


def _shape_of(value: Any) -> dict[str, Any]:
    if isinstance(value, list):
        return {"prefixItems": [{"const": each} for each in value], "minItems": len(value), "maxItems": len(value)}
    fields = {name: {"const": each} for name, each in value.items()}
    return {"properties": fields, "required": list(value), "additionalProperties": False}


def _of_rule(node: Node, kind: str, mode: Mode) -> Rules:
    """The formulas of a node that is a single union, negation or condition."""
    keywords = node.keywords
    if "not" in keywords:
        yield must_fail(node.one("not")), must_hold(node.one("not"))
    elif "anyOf" in keywords or "oneOf" in keywords:
        ways, fails = _of_union(node, kind, mode)
        yield Some(ways, node, turn=SENDERS_TURN if node.schema.is_sender else OTHERS_TURN), fails
    elif "if" in keywords or kind == "object":
        ways, fails = _of_condition(node)
        yield Some(ways, node, turn=CONDITIONS_TURN), fails


def _of_union(node: Node, kind: str, mode: Mode) -> tuple[list[Any], Any]:
    """Returns the ways to meet an `anyOf` or a `oneOf`, and the formula for failing it."""
    is_any = "anyOf" in node.keywords
    union = [each for each in (node.alternatives if is_any else node.listed("oneOf")) if kind in each.kinds]
    failing, holding = list(map(must_fail, union)), list(map(must_hold, union))
    if is_any or (kind == "object" and _are_apart(union)):
        return [Claim(each, mode) for each in union], All(failing)
    # Each formula in these lists contains the previous one, since a full list for each branch would be quadratic.
    earlier_fail = list(accumulate(failing, lambda before, each: All([before, each]), initial=ALWAYS))
    later_fail = list(accumulate(failing[::-1], lambda after, each: All([each, after]), initial=ALWAYS))[::-1]
    later_holds = list(accumulate(holding[::-1], lambda after, each: Some([each, after]), initial=NEVER))[::-1]
    just_one = [All([Claim(each, mode), earlier_fail[at], later_fail[at + 1]]) for at, each in enumerate(union)]
    two = [All([each, later_holds[at + 1]]) for at, each in enumerate(holding[:-1])]
    return just_one, Some([All(failing), *two])


def _of_condition(node: Node) -> tuple[list[Any], Any]:
    """Returns the ways to meet a condition, with the smaller example first, and the formula for failing it."""
    if "if" in node.keywords:
        cases = [(must_hold(node.one("if")), node.one("then")), (must_fail(node.one("if")), node.one("else"))]
        ways = [All([when, must_hold(then)]) for when, then in reversed(cases)]
        return ways, Some([All([when, must_fail(then)]) for when, then in cases])
    if "dependentRequired" in node.keywords:
        ((name, others),) = node.keywords["dependentRequired"].items()
        holds: Any = All([Fact("present", (each, node)) for each in others])
        fails: Any = Some([Fact("absent", each) for each in others])
    else:
        ((name, then),) = node.named("dependentSchemas").items()
        holds, fails = must_hold(then), must_fail(then)
    present = Fact("present", (name, node))
    return [Fact("absent", name), All([present, holds])], All([present, fails])


def _are_apart(union: list[Node]) -> bool:
    """Whether one field tells all the branches apart, as in a discriminated union. Then no object can fit two."""
    tags = ([each.tags.get(name) for each in union] for name in (union[0].tags if union else ()))
    listed = ([value for values in own if values for value in values] for own in tags if all(own))
    return any(len(values) == len(set(values)) for values in listed)
