"""Pairs of schemas that make each part of the prover work as hard as it can.

`python -m tests.schemas.hard_pairs [NAME ...]` prints the answer for each, and the seconds of CPU that it took.
"""

import random
import sys
import time
from itertools import combinations

from meshhub.schemas import compare
from tests.schemas.asking import answer_of

TEXT, INTEGER, NUMBER = ({"type": name} for name in ("string", "integer", "number"))
FEW = {"maxProperties": 9}

# Ways to say "if hasN is there, xN is required", each for a list of numbers.
RULES = {
    "if": lambda numbers: {
        "allOf": [
            {"if": {"properties": {f"has{n}": {"const": True}}, "required": [f"has{n}"]}, "then": _has(f"x{n}")}
            for n in numbers
        ]
    },
    "if, with no required": lambda numbers: {
        "allOf": [{"if": {"properties": {f"has{n}": {"const": True}}}, "then": _has(f"x{n}")} for n in numbers]
    },
    "dependentRequired": lambda numbers: {"dependentRequired": {f"has{n}": [f"x{n}"] for n in numbers}},
    "dependentSchemas": lambda numbers: {"dependentSchemas": {f"has{n}": _has(f"x{n}") | FEW for n in numbers}},
    "anyOf": lambda numbers: {"allOf": [{"anyOf": [{"not": _has(f"has{n}")}, _has(f"x{n}")]} for n in numbers]},
    "oneOf": lambda numbers: {
        "allOf": [{"oneOf": [{"not": _has(f"has{n}")}, _has(f"has{n}", f"x{n}")]} for n in numbers]
    },
    "not": lambda numbers: {"allOf": [{"not": _has(f"has{n}") | {"not": _has(f"x{n}")}} for n in numbers]},
}


def _has(*names):
    return {"required": list(names)}


def _object(properties, **more):
    return {"type": "object", "properties": properties} | more


def with_rules(form, size, ruled=None, **fields):
    """An object of `size` pairs of fields. `ruled` are the numbers of those that have a rule, if not all do."""
    pairs = {name: kind for n in range(size) for name, kind in ((f"has{n}", {"type": "boolean"}), (f"x{n}", TEXT))}
    return _object(pairs | fields) | RULES[form](range(size) if ruled is None else ruled)


def changes_beside_rules(form, size):
    """By name: the sender, the receiver and the right answer."""
    plain, wider = with_rules(form, size, amount=INTEGER), with_rules(form, size, amount=NUMBER)
    fewer = with_rules(form, size, [n for n in range(size) if n != size // 2], amount=INTEGER)
    return {
        "a field widens": (plain, wider, "compatible"),
        "a field narrows": (wider, plain, "broken"),
        "a new optional field": (plain, with_rules(form, size, amount=INTEGER, note=TEXT), "compatible"),
        "the rules in another order": (plain, with_rules(form, size, range(size)[::-1], amount=NUMBER), "compatible"),
        "a rule is dropped": (plain, fewer, "compatible"),
        "a rule is added": (fewer, plain, "broken"),
        "a field narrows where null will do too": (
            *({"anyOf": [e, {"type": "null"}]} for e in (wider, plain)),
            "broken",
        ),
    }


def pigeonholes(holes):
    """No object has one more pigeon than holes with each in a hole of its own, and every proof of that is long."""
    pigeons = range(holes + 1)
    somewhere = [{"anyOf": [_has(f"{pigeon} in {hole}") for hole in range(holes)]} for pigeon in pigeons]
    alone = [
        {"not": _has(f"{one} in {hole}", f"{other} in {hole}")}
        for hole in range(holes)
        for one, other in combinations(pigeons, 2)
    ]
    return {"type": "object", "allOf": somewhere}, {"not": {"allOf": alone}}


def _clauses(size):
    chance = random.Random(1)

    def clause():
        names = chance.sample(range(size), 3)
        return {"anyOf": [_object({f"f{n}": {"const": chance.random() < 0.5}}, **_has(f"f{n}")) for n in names]}

    return {"type": "object", "allOf": [clause() for _ in range(size * 5)]}, {"not": {"minProperties": 1}}


def _chain(length, link, last):
    links = {f"d{n}": link({"$ref": f"#/$defs/d{n + 1}"}) for n in range(length)}
    return {"$ref": "#/$defs/d0", "$defs": links | {f"d{length}": last}}


def _ring(length):
    return _chain(length - 1, lambda below: _object({"next": below}), _object({"next": {"$ref": "#/$defs/d0"}}))


def _both(make, one=NUMBER, other=INTEGER):
    return make(one), make(other)


def _union(word, size):
    return lambda leaf: {word: [_object({f"f{n}": leaf}, **_has(f"f{n}")) for n in range(size)]}


def _patterns(size, last):
    return _object({f"f{n}": TEXT | {"pattern": f"{last}[ab]{{{18 + n}}}$"} for n in range(size)})


HARD = {
    "pigeonholes": lambda: pigeonholes(9),
    "random clauses": lambda: _clauses(80),
    "wide anyOf": lambda: _both(_union("anyOf", 2000), INTEGER, NUMBER),
    "wide anyOf that breaks": lambda: _both(_union("anyOf", 2000)),
    "wide oneOf": lambda: _both(_union("oneOf", 300), INTEGER, NUMBER),
    "wider oneOf": lambda: _both(_union("oneOf", 5000)),
    "tagged oneOf": lambda: _both(
        lambda leaf: {"oneOf": [_object({"kind": {"const": n}, "v": leaf}, **_has("kind")) for n in range(2000)]}
    ),
    "constants": lambda: tuple({"anyOf": [{"const": n} for n in range(size)]} for size in (5001, 5000)),
    "enums": lambda: tuple({"enum": [f"value {n}" for n in range(size)]} for size in (100_001, 100_000)),
    "unions side by side": lambda: _both(
        lambda leaf: {"allOf": [{"anyOf": [_object({f"{c}{n}": leaf}) for c in "ab"]} for n in range(60)]}
    ),
    "many fields": lambda: _both(lambda leaf: _object({f"f{n}": dict(leaf) for n in range(20_000)})),
    "many required fields": lambda: _both(
        lambda leaf: _object({f"f{n}": dict(leaf) for n in range(5000)}, **_has(*(f"f{n}" for n in range(5000))))
    ),
    "many fields of which the first narrows": lambda: tuple(
        _object({"first": first} | {f"f{n}": dict(leaf) for n in range(25_000)})
        for first, leaf in ((NUMBER, INTEGER), (INTEGER, NUMBER))
    ),
    "many rules": lambda: _both(lambda leaf: with_rules("if", 2000, amount=leaf)),
    "rules in another spelling": lambda: (with_rules("dependentRequired", 200), with_rules("anyOf", 200)),
    "a deep chain": lambda: _both(lambda leaf: _chain(10_000, lambda below: _object({"a": below}), leaf)),
    "a chain of allOf": lambda: _both(lambda leaf: _chain(5000, lambda below: {"allOf": [below], "minimum": 0}, leaf)),
    "a chain that fans out": lambda: _both(
        lambda leaf: _chain(40, lambda below: _object({"a": below, "b": below}, **_has("a", "b")), leaf)
    ),
    "rings": lambda: (_ring(2000), _ring(2001)),
    "patterns": lambda: (_patterns(40, "a"), _patterns(40, "(a|c)")),
    "long patterns": lambda: tuple(TEXT | {"pattern": f"{each}.{{0,900}}b.{{900}}$"} for each in ("a", "[ac]")),
    "patterns that backtrack": lambda: (
        {"enum": ["a" * 30 + str(n) for n in range(5000)]},
        {"not": {"pattern": r"^(a|a)*\1b$"}},
    ),
    "patternProperties": lambda: _both(
        lambda leaf: {"type": "object", "patternProperties": {f"{n}": dict(leaf) for n in range(40)}}, INTEGER, NUMBER
    ),
    "patternProperties beside fields": lambda: _both(
        lambda leaf: _object(
            {f"f{n}": {} for n in range(400)}, patternProperties={f"^f{n}$": dict(leaf) for n in range(400)}
        )
    ),
    "contains": lambda: (
        {"type": "array", "allOf": [{"contains": {"multipleOf": n}, "maxContains": 3} for n in range(2, 22)]},
        {"maxItems": 0},
    ),
    "unique items": lambda: ({"type": "array", "items": TEXT, "uniqueItems": True}, {"maxItems": 1500}),
    "tuples": lambda: _both(lambda leaf: {"type": "array", "prefixItems": [dict(leaf) for _ in range(3000)]}),
    "twins": lambda: ({"type": "array", "prefixItems": [{"const": n} for n in range(3000)]}, {"uniqueItems": True}),
    "multiples": lambda: (INTEGER, {"anyOf": [{"multipleOf": n} for n in range(2, 3000)] + [{"enum": [1, -1]}]}),
    "many properties at least": lambda: ({"type": "object"}, {"maxProperties": 1500}),
}


if __name__ == "__main__":
    shared = {
        f"50 rules by {form}: {change}": lambda pair=pair: pair[:2]
        for form in RULES
        for change, pair in changes_beside_rules(form, 50).items()
    }
    for name, make in (shared | HARD).items():
        if not sys.argv[1:] or any(word in name for word in sys.argv[1:]):
            sender, receiver = make()
            started = time.process_time()
            answer = answer_of(compare(sender, receiver))
            print(f"{time.process_time() - started:5.2f} s  {answer:10}  {name}", flush=True)
