"""`$ref`s are followed, and the comparison ends however they loop or fan out."""

import tracemalloc

import pytest

from meshhub.common import limits
from meshhub.schemas import compare
from tests.schemas.asking import reasons_refused
from tests.support.declared import TEXT, fields

NUMBER = {"type": "number"}
REFUSED = "may be string; only number is accepted"


def ref(name):
    return {"$ref": f"#/$defs/{name}"}


def defined(top, **definitions):
    return top | {"$defs": definitions}


def chain(length, link, last):
    links = {f"d{level}": link(ref(f"d{level + 1}")) for level in range(length)}
    return defined(ref("d0"), **links, **{f"d{length}": last})


@pytest.mark.parametrize(
    "sender",
    [
        defined(ref("A"), A=ref("B"), B=TEXT),
        {"$ref": "#/definitions/A", "definitions": {"A": TEXT}},
        defined(ref("a~1b~0"), **{"a/b~": TEXT}),
        defined(ref("Page%3CA%3E"), **{"Page<A>": TEXT}),
        defined(ref("A/anyOf/1"), A={"anyOf": [NUMBER, TEXT]}),
        defined({"$ref": "#name"}, A=TEXT | {"$anchor": "name"}, B=NUMBER | {"$anchor": "other"}),
        defined({"$ref": "#name"}, A=TEXT | {"$dynamicAnchor": "name"}),
        {"$ref": "#name", "definitions": {"A": TEXT | {"$id": "#name"}}},
        defined({"$ref": "#name"}, A=fields(default=TEXT | {"$anchor": "name"}), B={"default": {"$anchor": "name"}}),
        defined({"$ref": "#name"}, A=TEXT | {"$anchor": "name"}, B={"$id": "b.json", "$anchor": "name"}),
    ],
)
def test_a_reference_stands_for_what_it_points_at(sender):
    assert reasons_refused(sender, NUMBER) == [f"the value {REFUSED}"]
    assert reasons_refused(TEXT, sender) == []


def test_one_name_means_each_sides_own_definition():
    assert reasons_refused(defined(ref("A"), A=TEXT), defined(ref("A"), A=NUMBER)) == [f"the value {REFUSED}"]


def test_keywords_beside_a_reference_count():
    receiver = defined(ref("A") | {"minLength": 2}, A=TEXT)
    assert reasons_refused(TEXT, receiver) == ["the value must now be at least 2 (minLength)"]


@pytest.mark.parametrize(
    "lost",
    [
        ref("Gone"),
        defined(ref("A"), A=ref("A")),
        {"$ref": "other.json#/$defs/A"},
        {"$ref": "#nowhere"},
        defined({"$ref": "#twice"}, A=TEXT | {"$anchor": "twice"}, B=NUMBER | {"$anchor": "twice"}),
        defined({"$ref": "#inner"}, A={"$id": "a.json", "$defs": {"B": TEXT | {"$anchor": "inner"}}}),
    ],
)
def test_a_reference_that_leads_nowhere_is_never_taken_for_a_match(lost):
    reasons = [f'the value has no schema to compare ($ref "{lost["$ref"]}" leads to none)']
    assert reasons_refused(lost, TEXT) == reasons_refused(TEXT, lost) == reasons


def test_a_schema_that_holds_itself_gives_each_reason_once():
    def tree(label):
        return fields(children={"type": "array", "items": {"$ref": "#"}}, label=label)

    assert reasons_refused(tree(TEXT), tree(TEXT)) == []
    assert reasons_refused(tree(TEXT), tree(NUMBER)) == [f"label {REFUSED}"]


def test_loops_of_different_lengths_are_compared_all_the_way_round():
    every = defined(ref("A"), A=fields([], next=ref("A"), value=TEXT))
    alternating = defined(ref("A"), A=fields([], next=ref("B"), value=TEXT), B=fields([], next=ref("A"), value=NUMBER))
    assert reasons_refused(every, alternating) == [f"next.value {REFUSED}"]


def test_a_match_that_leaned_on_a_failed_branch_is_taken_back():
    """`B` fits only if `A` does. `A` is tried first, inside a union that another branch then satisfies."""

    def schema(first, value):
        return defined(
            fields(first=first, second=ref("B")), A=fields([], b=ref("B"), value=value), B=fields(a=ref("A"))
        )

    receiver = schema({"anyOf": [ref("A"), {"type": "object"}]}, NUMBER)
    assert reasons_refused(schema(ref("A"), TEXT), receiver) == [f"second.a.value {REFUSED}"]


def test_a_union_that_lists_itself_does_not_accept_everything():
    assert reasons_refused(TEXT, {"anyOf": [{"$ref": "#"}, NUMBER]}) == [f"the value {REFUSED}"]


def test_a_shared_definition_is_reported_under_each_field():
    sender, receiver = (defined(fields(a=ref("A"), b=ref("A")), A=leaf) for leaf in (TEXT, NUMBER))
    assert reasons_refused(sender, receiver) == [f"a {REFUSED}", f"b {REFUSED}"]


def test_references_that_fan_out_cost_one_comparison_each(monkeypatch):
    monkeypatch.setattr(limits, "SCHEMA_COMPARISONS", 100_000)  # the schemas have 2⁶⁰ paths
    sender, receiver = (chain(60, lambda below: fields(a=below, b=below), leaf) for leaf in (TEXT, NUMBER))
    assert reasons_refused(sender, sender) == []
    reasons = compare(sender, receiver).message.replace("; only", ", only").split("; ")
    reasons = [each.replace(", only", "; only") for each in reasons]
    assert reasons[:2] == [f"{'a.' * 59}a {REFUSED}", f"{'a.' * 59}b {REFUSED}"]
    assert reasons[100:] == ["and more (only the first 100 reasons are listed)"]


def test_unions_that_fan_out_end():
    sender, receiver = (chain(60, lambda below: {"anyOf": [below, dict(below)]}, leaf) for leaf in (TEXT, NUMBER))
    assert reasons_refused(sender, receiver) == [f"the value {REFUSED}"]


def test_a_chain_of_references_may_be_longer_than_pythons_stack():
    sender, receiver = (chain(1200, lambda below: fields(a=below), leaf) for leaf in (TEXT, NUMBER))
    assert reasons_refused(sender, receiver) == [f"{'.'.join('a' * 1200)} {REFUSED}"]


def test_wide_unions_take_memory_only_for_the_pairs_tried():
    branches = [TEXT | {"const": str(number)} for number in range(1000)]
    tracemalloc.start()
    try:
        assert reasons_refused({"anyOf": branches}, {"anyOf": [TEXT, *branches]}) == []
        assert tracemalloc.get_traced_memory()[1] < 16_000_000  # a million pairs take over 56 MB
    finally:
        tracemalloc.stop()


def test_a_wide_discriminated_union_is_decided():
    def union(branches, value):
        return {"oneOf": [fields(kind={"const": number}, value=value) for number in range(branches)]}

    assert reasons_refused(union(200, {"type": "integer"}), union(201, NUMBER)) == []
    twice = {"oneOf": [*union(3, NUMBER)["oneOf"], fields(kind={"enum": [2, 3]})]}
    assert compare(union(3, NUMBER), twice).example["kind"] == 2
