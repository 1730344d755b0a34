"""Random schemas from every keyword, relatives of them, and values to try them with."""

import copy

NAMES = ["a", "b", "ab"]
STRINGS = [
    "",
    "a",
    "b",
    "ab",
    "ba",
    "aab",
    "c",
    "1",
    "2026-01-05",
    "10.0.0.1",
    "a@b.com",
    "0" * 8 + "-0000" * 4 + "0" * 8,
]
NUMBERS = [-1, 0, 0.5, 1, 1.0, 1.5, 2, 3, 4, 6]
SCALARS = [None, True, False, *STRINGS, *NUMBERS]
PATTERNS = ["^a", "b$", "^[ab]*$", "a|1", "^(ab)+$", "^.{2}$", "^(?!a)", r"\d", r"(a)\1", "^(?=.*b)a", r"\ba"]
TYPES = ["null", "boolean", "string", "number", "integer", "array", "object"]


def value(chance, depth=2):
    roll = chance.random()
    if not depth or roll < 0.4:
        return chance.choice(SCALARS)
    if roll < 0.65:
        pool = [value(chance, depth - 1) for _ in range(3)]
        return [chance.choice(pool) for _ in range(chance.randint(0, 3))]
    return {name: value(chance, depth - 1) for name in [*NAMES, "c"] if chance.random() < 0.4}


def _some(chance, choices, least=1):
    return chance.sample(choices, chance.randint(least, 2))


def _one(chance, below):
    return below()


def _several(chance, below):
    return [below() for _ in range(chance.randint(1, 3))]


def _by(keys):
    return lambda chance, below: {key: below() for key in _some(chance, keys)}


def _counts(*names):
    return dict.fromkeys(names, lambda chance, _: chance.randint(0, 3))


GROUPS = {
    "any": {
        "type": lambda chance, _: chance.choice([chance.choice(TYPES), _some(chance, TYPES)]),
        "const": lambda chance, _: value(chance, 1),
        "enum": lambda chance, _: [value(chance, 1) for _ in range(3)],
        **dict.fromkeys(("allOf", "anyOf", "oneOf"), _several),
        **dict.fromkeys(("not", "if", "then", "else"), _one),
    },
    "string": {
        **_counts("minLength", "maxLength"),
        "pattern": lambda chance, _: chance.choice(PATTERNS),
        "format": lambda chance, _: chance.choice(["date", "ipv4", "uuid"]),
    },
    "number": {
        **dict.fromkeys(
            ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"), lambda chance, _: chance.choice(NUMBERS)
        ),
        "multipleOf": lambda chance, _: chance.choice([0.5, 1, 1.5, 2, 3]),
    },
    "array": {
        **_counts("minItems", "maxItems", "minContains", "maxContains"),
        **dict.fromkeys(("items", "contains", "unevaluatedItems"), _one),
        "prefixItems": _several,
        "uniqueItems": lambda chance, _: chance.random() < 0.8,
    },
    "object": {
        **_counts("minProperties", "maxProperties"),
        **dict.fromkeys(("additionalProperties", "unevaluatedProperties"), _one),
        "propertyNames": lambda chance, _: schema(chance, 0, "string"),
        **dict.fromkeys(("properties", "dependentSchemas"), _by(NAMES)),
        "patternProperties": _by(PATTERNS[:4]),
        "required": lambda chance, _: _some(chance, NAMES),
        "dependentRequired": lambda chance, _: {chance.choice(NAMES): _some(chance, NAMES)},
    },
}
_IN_PLACE = {"allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas"}
_COMPANIONS = {"if": "then", "then": "if", "else": "if", "minContains": "contains", "maxContains": "contains"}


def schema(chance, depth, kind=None, may_refer=False):
    """A `$ref` leads to the top, and only from inside a field or an item, so that validators end."""
    if chance.random() < 0.08 or depth < 0:
        return chance.choice([True, False, {"type": chance.choice(TYPES)}, {"const": chance.choice(SCALARS)}])
    kind = kind or chance.choice(["string", "number", "array", "object", "object"])
    drawn = {"type": kind} if chance.random() < 0.5 else {}
    if may_refer and chance.random() < 0.12:
        drawn["$ref"] = "#"
    makers = GROUPS["any"] | GROUPS[kind]
    for _ in range(chance.randint(1, 3)):
        name = chance.choice(list(GROUPS["any" if chance.random() < 0.3 else kind]))
        for each in (name, _COMPANIONS.get(name, name)):
            below = (kind, may_refer) if each in _IN_PLACE else (None, True)
            drawn[each] = makers[each](chance, lambda below=below: schema(chance, depth - 1, *below))
    return drawn


def places(top):
    """Each schema object within, with the keyword that it stands under."""
    found = [(None, top)]
    for _, place in found:
        for name, held in place.items() if isinstance(place, dict) else ():
            if name in ("properties", "patternProperties", "dependentSchemas", "$defs"):
                found += [(name, each) for each in held.values()]
            elif name in ("allOf", "anyOf", "oneOf", "prefixItems"):
                found += [(name, each) for each in held]
            elif name not in ("const", "dependentRequired") and isinstance(held, dict):
                found.append((name, held))
    return [(name, place) for name, place in found if isinstance(place, dict)]


def relative(chance, top):
    """The schema with a few changes, since two unrelated ones are hardly ever compatible."""
    top = copy.deepcopy(top)
    for _ in range(chance.randint(1, 2) if isinstance(top, dict) else 0):
        place, roll = chance.choice(places(top))[1], chance.random()
        if roll < 0.4 and place:
            del place[chance.choice(list(place))]
        elif isinstance(
            other := schema(chance, 1, place.get("type") if place.get("type") in [*GROUPS] else None), dict
        ):
            place.update([chance.choice(list(other.items()))])
    return top


def pair(chance):
    kind = chance.choice(["string", "number", "array", "array", "object", "object", "object"])
    one = schema(chance, chance.randint(0, 2), kind)
    other = relative(chance, one) if chance.random() < 0.7 else schema(chance, 1, kind)
    return (one, other) if chance.random() < 0.5 else (other, one)
