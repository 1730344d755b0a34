"""What each keyword asks of a value of one kind when it holds, and in which ways it can fail.

Where a keyword is not fully understood, both formulas allow too much and never too little, so "no such value" stays a
proof.
"""

from typing import Any

from meshhub.schemas.keywords import kind_of
from meshhub.schemas.nodes import Node
from meshhub.schemas.proof.logic import ALWAYS, NEVER, All, Fact, Rules, Some, must_fail, must_hold
from meshhub.schemas.proof.terms import Claim, Mode
from meshhub.schemas.proof.typed_keywords import OF_KIND

_SIZED = {"string": "Length", "array": "Items", "object": "Properties"}


def formula_of(claim: Claim, kind: str) -> All | Some:
    node, mode = claim
    if not node.may_be(kind):
        return ALWAYS if mode is Mode.FAILS else NEVER
    rules = list(_rules(node, kind, Mode.HOLDS if mode is Mode.FAILS else mode))
    if mode is Mode.FAILS:
        return Some([fails for _, fails in rules if fails is not NEVER], tags=node.tags if kind == "object" else None)
    may_name = node.schema.is_sender
    return All([Some(holds.parts, may_name) if type(holds) is Some else holds for holds, _ in rules])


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
    yield from _combined(node, kind, mode)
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


def _combined(node: Node, kind: str, mode: Mode) -> Rules:
    def branches(keyword: str) -> list[Node]:
        listed = node.alternatives if keyword == "anyOf" else node.listed(keyword)
        return [each for each in listed if kind in each.kinds]

    for each in ([node.one("$ref")] if "$ref" in node.keywords else []) + node.listed("allOf"):
        yield Claim(each, mode), must_fail(each)
    for name in (name for name in ("anyOf", "oneOf") if name in node.keywords):
        union = branches(name)
        failing, holding = list(map(must_fail, union)), list(map(must_hold, union))
        if name == "anyOf" or (kind == "object" and _are_apart(union)):
            yield Some([Claim(each, mode) for each in union]), All(failing)
            continue
        just_one = [All([Claim(each, mode), *failing[:at], *failing[at + 1 :]]) for at, each in enumerate(union)]
        two = [All([each, Some(holding[at + 1 :])]) for at, each in enumerate(holding[:-1])]
        yield Some(just_one), Some([All(failing), *two])
    if "not" in node.keywords:
        yield must_fail(node.one("not")), must_hold(node.one("not"))
    if "if" in node.keywords:
        cases = [(must_hold(node.one("if")), node.one("then")), (must_fail(node.one("if")), node.one("else"))]
        holds, fails = (Some([All([when, side(then)]) for when, then in cases]) for side in (must_hold, must_fail))
        yield holds, fails


def _are_apart(union: list[Node]) -> bool:
    """Whether one field tells all the branches apart, as in a discriminated union. Then no object can fit two."""
    tags = ([each.tags.get(name) for each in union] for name in (union[0].tags if union else ()))
    listed = ([value for values in own if values for value in values] for own in tags if all(own))
    return any(len(values) == len(set(values)) for values in listed)
