"""What each keyword asks of a value of one kind when it holds, and in which ways it can fail.

A formula is a `Claim`, an `All`, a `Some`, or a `Fact` for the module of that kind of value. Where a keyword is not
fully understood, both formulas allow too much and never too little, so "no such value" stays a proof.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from meshhub.analysis.schemas.keywords import kind_of
from meshhub.analysis.schemas.nodes import Node
from meshhub.analysis.schemas.proof.terms import Claim, Mode
from meshhub.analysis.schemas.proof.unevaluated import evaluated_items, evaluated_names


class All(NamedTuple):
    parts: list[Any]


class Some(NamedTuple):
    """With `may_name`, it is the sender's own choice, which can add to the fields that the sender names.

    Where these are the ways for an object to fail a node, `tags` are that node's: with others, it fails anyway.
    """

    parts: list[Any]
    may_name: bool = False
    tags: dict[str, frozenset[Any]] | None = None


class Fact(NamedTuple):
    name: str
    detail: Any = None


class Fields(NamedTuple):
    """The fields whose name fits `pattern`, if given, and is not among `names` and fits none of `patterns`."""

    pattern: str | None = None
    names: Any = ()
    patterns: tuple[str, ...] = ()


ALWAYS, NEVER = All([]), Some([])
_SIZED = {"string": "Length", "array": "Items", "object": "Properties"}
_Rules = Iterator[tuple[Any, Any]]


def formula_of(claim: Claim, kind: str) -> All | Some:
    node, mode = claim
    if not node.may_be(kind):
        return ALWAYS if mode is Mode.FAILS else NEVER
    rules = list(_rules(node, kind, Mode.HOLDS if mode is Mode.FAILS else mode))
    if mode is Mode.FAILS:
        return Some([fails for _, fails in rules if fails is not NEVER], tags=node.tags if kind == "object" else None)
    may_name = node.schema.is_sender
    return All([Some(holds.parts, may_name) if type(holds) is Some else holds for holds, _ in rules])


def _fails(node: Node) -> Claim:
    return Claim(node, Mode.FAILS)


def _holds(node: Node) -> Claim:
    return Claim(node, Mode.HOLDS)


def _rules(node: Node, kind: str, mode: Mode) -> _Rules:
    keywords = node.keywords
    if node.values is not None:
        yield _listed_values(node, kind)
    if kind in _SIZED:
        if (least := keywords.get(f"min{_SIZED[kind]}")) is not None:
            yield Fact("least", (least, node)), Fact("most", least - 1)
        if (most := keywords.get(f"max{_SIZED[kind]}")) is not None:
            yield Fact("most", most), Fact("least", (most + 1, node))
    if kind in _OF_KIND:
        yield from _OF_KIND[kind](node, mode)
    yield from _combined(node, kind, mode)
    yield from ((ALWAYS, Fact("doubt", name)) for name in node.others)


def _listed_values(node: Node, kind: str) -> tuple[Any, Any]:
    values = {key: value for key, value in (node.values or {}).items() if kind_of(value) == kind}
    if kind not in ("array", "object"):
        return Fact("among", values), Fact("other than", values)
    shapes = [node.schema.node(_shape_of(value)) for value in values.values()]
    holds = Fact("among", values) if node.schema.is_sender else Some(list(map(_holds, shapes)))
    return holds, All(list(map(_fails, shapes)))


def _shape_of(value: Any) -> dict[str, Any]:
    if isinstance(value, list):
        return {"prefixItems": [{"const": each} for each in value], "minItems": len(value), "maxItems": len(value)}
    fields = {name: {"const": each} for name, each in value.items()}
    return {"properties": fields, "required": list(value), "additionalProperties": False}


def _combined(node: Node, kind: str, mode: Mode) -> _Rules:
    def branches(keyword: str) -> list[Node]:
        listed = node.alternatives if keyword == "anyOf" else node.listed(keyword)
        return [each for each in listed if kind in each.kinds]

    for each in ([node.one("$ref")] if "$ref" in node.keywords else []) + node.listed("allOf"):
        yield Claim(each, mode), _fails(each)
    for name in (name for name in ("anyOf", "oneOf") if name in node.keywords):
        union = branches(name)
        failing, holding = list(map(_fails, union)), list(map(_holds, union))
        if name == "anyOf" or (kind == "object" and _are_apart(union)):
            yield Some([Claim(each, mode) for each in union]), All(failing)
            continue
        just_one = [All([Claim(each, mode), *failing[:at], *failing[at + 1 :]]) for at, each in enumerate(union)]
        two = [All([each, Some(holding[at + 1 :])]) for at, each in enumerate(holding[:-1])]
        yield Some(just_one), Some([All(failing), *two])
    if "not" in node.keywords:
        yield _fails(node.one("not")), _holds(node.one("not"))
    if "if" in node.keywords:
        cases = [(_holds(node.one("if")), node.one("then")), (_fails(node.one("if")), node.one("else"))]
        holds, fails = (Some([All([when, side(then)]) for when, then in cases]) for side in (_holds, _fails))
        yield holds, fails


def _are_apart(union: list[Node]) -> bool:
    """Whether one field tells all the branches apart, as in a discriminated union. Then no object can fit two."""
    tags = ([each.tags.get(name) for each in union] for name in (union[0].tags if union else ()))
    listed = ([value for values in own if values for value in values] for own in tags if all(own))
    return any(len(values) == len(set(values)) for values in listed)


def _numbers(node: Node, _: Mode) -> _Rules:
    exact = {name: Fraction(str(value)) for name, value in node.keywords.items() if name in _OF_NUMBERS}
    if "number" not in node.keywords.get("type", ["number"]):
        yield Fact("multiple", Fraction(1)), Fact("no multiple", Fraction(1))
    for name, number in exact.items():
        if name == "multipleOf":
            yield Fact("multiple", number), Fact("no multiple", number)
        else:
            holds, fails = ("above", "below") if name.endswith("inimum") else ("below", "above")
            is_open = name.startswith("exclusive")
            yield Fact(holds, (number, is_open)), Fact(fails, (number, not is_open))


def _strings(node: Node, _: Mode) -> _Rules:
    for name in ("pattern", "format"):
        if name in node.keywords:
            yield Fact(name, node.keywords[name]), Fact(f"not {name}", node.keywords[name])
    if node.schema.is_sender and "pattern" in node.keywords and isinstance(node.written.get("format"), str):
        yield Fact("called", node.written["format"]), NEVER


def _arrays(node: Node, mode: Mode) -> _Rules:
    """An "each" fact holds from one index up to another. A "count" is of the items from an index that meet a claim."""
    keywords, prefix = node.keywords, node.listed("prefixItems")
    for index, item in enumerate(prefix):
        is_there = Fact("least", (index + 1, node))
        yield (
            Fact("each", (index, index + 1, Claim(item, mode))),
            All([is_there, _each(index, _fails(item), index + 1)]),
        )
    if "items" in keywords:
        yield (
            _each(len(prefix), Claim(node.one("items"), mode)),
            _count(_fails(node.one("items")), 1, start=len(prefix)),
        )
    if "unevaluatedItems" in keywords:
        surely, perhaps = evaluated_items(node)
        rest = node.one("unevaluatedItems")
        fails = NEVER if surely is None else _count(_fails(rest), 1, start=surely)
        doubt = [] if surely == perhaps else [Fact("doubt", "unevaluatedItems")]
        yield ALWAYS if perhaps is None else _each(perhaps, _holds(rest)), All([fails, *doubt])
    if keywords.get("uniqueItems"):
        yield Fact("unique"), Fact("repeats")
    if "contains" in keywords:
        wanted, least, most = _holds(node.one("contains")), keywords.get("minContains", 1), keywords.get("maxContains")
        too_few = [_count(wanted, 0, least - 1)] if least else []
        yield _count(wanted, least, most), Some(too_few + ([] if most is None else [_count(wanted, most + 1)]))


def _each(start: int, claim: Claim, stop: int | None = None) -> Fact:
    return Fact("each", (start, stop, claim))


def _count(claim: Claim, least: int, most: int | None = None, start: int = 0) -> Fact:
    return Fact("count", (start, claim, least, most))


def _objects(node: Node, mode: Mode) -> _Rules:
    """A "present" fact comes with the node that asks for it, since only the sender may add to the fields it names."""
    keywords, patterns = node.keywords, node.named("patternProperties")
    yield Fact("object", Claim(node, mode)), NEVER
    yield from ((ALWAYS, Fact("absent", name)) for name in keywords.get("required", ()))
    for name, field in node.properties.items():
        yield ALWAYS, All([Fact("present", (name, node)), Fact("field", (name, _fails(field)))])
    groups = [(Fields(pattern), each) for pattern, each in patterns.items()]
    if "additionalProperties" in keywords:
        groups.append((Fields(None, node.properties, tuple(patterns)), node.one("additionalProperties")))
    for fields, each in groups:
        yield Fact("every", (fields, Claim(each, mode))), Fact("some", (fields, None, _fails(each), node))
    if "unevaluatedProperties" in keywords:
        surely, perhaps = evaluated_names(node)
        rest = node.one("unevaluatedProperties")
        fails = NEVER if surely is None else Fact("some", (Fields(None, *surely), None, _fails(rest), node))
        doubt = [] if surely == perhaps else [Fact("doubt", "unevaluatedProperties")]
        yield ALWAYS if perhaps is None else Fact("every", (Fields(None, *perhaps), _holds(rest))), All([fails, *doubt])
    if "propertyNames" in keywords:
        names = node.one("propertyNames")
        yield Fact("names", _holds(names)), Fact("some", (Fields(), _fails(names), None, node))
    for name, others in keywords.get("dependentRequired", {}).items():
        holds = Some([Fact("absent", name), All([Fact("present", (each, node)) for each in (name, *others)])])
        yield holds, All([Fact("present", (name, node)), Some([Fact("absent", each) for each in others])])
    for name, then in node.named("dependentSchemas").items():
        present = Fact("present", (name, node))
        yield Some([Fact("absent", name), All([present, _holds(then)])]), All([present, _fails(then)])


_OF_NUMBERS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")
_OF_KIND = {"number": _numbers, "string": _strings, "array": _arrays, "object": _objects}
