"""The formulas of the keywords that apply to one kind of value only, such as `minimum` or `required`."""

from fractions import Fraction

from meshhub.schemas.keywords import REFERENCES
from meshhub.schemas.nodes import Node
from meshhub.schemas.proof.objects import ABOUT_FIELDS
from meshhub.schemas.proof.terms import ALWAYS, NEVER, All, Claim, Fact, Fields, Mode, Rules, Some, must_fail, must_hold


def _numbers(node: Node, _: Mode) -> Rules:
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


def _strings(node: Node, _: Mode) -> Rules:
    for name in ("pattern", "format"):
        if name in node.keywords:
            yield Fact(name, node.keywords[name]), Fact(f"not {name}", node.keywords[name])
    if node.schema.is_sender and "pattern" in node.keywords and isinstance(node.written.get("format"), str):
        yield Fact("called", node.written["format"]), NEVER


def _arrays(node: Node, mode: Mode) -> Rules:
    """An "each" fact is a claim on every item in a range. A "count" fact bounds how many items meet a claim."""
    keywords, prefix = node.keywords, node.listed("prefixItems")
    for index, item in enumerate(prefix):
        is_there = Fact("least", (index + 1, node))
        yield (
            Fact("each", (index, index + 1, Claim(item, mode))),
            All([is_there, _each(index, must_fail(item), index + 1)]),
        )
    if "items" in keywords:
        yield (
            _each(len(prefix), Claim(node.one("items"), mode)),
            _count(must_fail(node.one("items")), 1, start=len(prefix)),
        )
    if "unevaluatedItems" in keywords:
        surely, perhaps = evaluated_items(node)
        rest = node.one("unevaluatedItems")
        fails = NEVER if surely is None else _count(must_fail(rest), 1, start=surely)
        doubt = [] if surely == perhaps else [Fact("doubt", "unevaluatedItems")]
        yield ALWAYS if perhaps is None else _each(perhaps, must_hold(rest)), All([fails, *doubt])
    if keywords.get("uniqueItems"):
        yield Fact("unique"), Fact("repeats")
    if "contains" in keywords:
        wanted, least, most = (
            must_hold(node.one("contains")),
            keywords.get("minContains", 1),
            keywords.get("maxContains"),
        )
        too_few = [_count(wanted, 0, least - 1)] if least else []
        yield _count(wanted, least, most), Some(too_few + ([] if most is None else [_count(wanted, most + 1)]))


def _each(start: int, claim: Claim, stop: int | None = None) -> Fact:
    return Fact("each", (start, stop, claim))


def _count(claim: Claim, least: int, most: int | None = None, start: int = 0) -> Fact:
    return Fact("count", (start, claim, least, most))


def _objects(node: Node, mode: Mode) -> Rules:
    """A "present" fact carries the node that requires the field, since only the sender may add to its own fields."""
    keywords, patterns = node.keywords, node.named("patternProperties")
    if not keywords.keys().isdisjoint(ABOUT_FIELDS):
        yield Fact("object", Claim(node, mode)), NEVER
    yield from ((ALWAYS, Fact("absent", name)) for name in keywords.get("required", ()))
    for name, field in node.properties.items():
        yield ALWAYS, All([Fact("present", (name, node)), Fact("field", (name, must_fail(field)))])
    groups = [(Fields(pattern), each) for pattern, each in patterns.items()]
    if "additionalProperties" in keywords:
        groups.append((Fields(None, node.properties, tuple(patterns)), node.one("additionalProperties")))
    for fields, each in groups:
        yield Fact("every", (fields, Claim(each, mode))), Fact("some", (fields, None, must_fail(each), node))
    if "unevaluatedProperties" in keywords:
        surely, perhaps = evaluated_names(node)
        rest = node.one("unevaluatedProperties")
        fails = NEVER if surely is None else Fact("some", (Fields(None, *surely), None, must_fail(rest), node))
        doubt = [] if surely == perhaps else [Fact("doubt", "unevaluatedProperties")]
        yield (
            ALWAYS if perhaps is None else Fact("every", (Fields(None, *perhaps), must_hold(rest))),
            All([fails, *doubt]),
        )
    if "propertyNames" in keywords:
        names = node.one("propertyNames")
        yield Fact("names", must_hold(names)), Fact("some", (Fields(), must_fail(names), None, node))


_OF_NUMBERS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")
OF_KIND = {"number": _numbers, "string": _strings, "array": _arrays, "object": _objects}


_Names = tuple[frozenset[str], tuple[str, ...]] | None  # names, and patterns of names


def evaluated_names(node: Node) -> tuple[_Names, _Names]:
    """The fields that other keywords cover, and to which `unevaluatedProperties` therefore does not apply.

    Under a union or a condition this depends on the value, so two sets are returned: the fields that are surely
    covered, and those that may be. `None` means all fields.
    """

    def among(nodes: list[Node]) -> _Names:
        if _takes_the_rest(node, nodes, "additionalProperties", "unevaluatedProperties"):
            return None
        patterns = {pattern for each in nodes for pattern in each.keywords.get("patternProperties", ())}
        return frozenset(name for each in nodes for name in each.properties), tuple(sorted(patterns))

    possible = node.in_place
    return among(node.conjuncts), None if _has_unresolved_reference(possible) else among(possible)


def evaluated_items(node: Node) -> tuple[int | None, int | None]:
    """Like `evaluated_names`, for `unevaluatedItems`: how many leading items are surely and possibly covered."""

    def among(nodes: list[Node]) -> int | None:
        if _takes_the_rest(node, nodes, "items", "unevaluatedItems"):
            return None
        return max(len(each.keywords.get("prefixItems", ())) for each in nodes)

    possible = node.in_place
    is_open = _has_unresolved_reference(possible) or any("contains" in each.keywords for each in possible)
    return among(node.conjuncts), None if is_open else among(possible)


def _takes_the_rest(top: Node, nodes: list[Node], plain: str, unevaluated: str) -> bool:
    return any(plain in each.keywords or (each is not top and unevaluated in each.keywords) for each in nodes)


def _has_unresolved_reference(nodes: list[Node]) -> bool:
    return any(REFERENCES & each.others.keys() for each in nodes)
