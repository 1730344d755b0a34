"""When a receiver is said to accept a sender, jsonschema agrees about the sender's values.

The schemas are closed and fully typed, with `anyOf`: outside those the rules are knowingly looser.
"""

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from meshhub.analysis.schemas import reasons_refused

SAMPLES = {
    "string": ["", "a", "b", "ab", "ba", "abab"],
    "integer": [-1, 0, 1, 2, 3],
    "number": [-1, 0, 0.5, 1, 2, 2.5, 3],
    "boolean": [True, False],
    "null": [None],
}
LIMITS = {"string": ["minLength", "maxLength"], "integer": ["minimum", "maximum"], "number": ["minimum", "maximum"]}


def bounds(chance, names):
    return {name: chance.randint(0, 2) for name in names if chance.random() < 0.3}


def scalar(chance, kind):
    schema = {"type": chance.choice([kind, kind, sorted({kind, "null"})])} | bounds(chance, LIMITS.get(kind, []))
    if chance.random() < 0.2:
        schema["enum"] = [chance.choice(SAMPLES[kind]) for _ in range(2)]
    if kind == "string" and chance.random() < 0.2:
        schema["pattern"] = chance.choice(["^a", "a$"])
    return schema


def any_schema(chance, depth):
    kind = chance.choice([*(["object", "object", "array", "union"] * 2 if depth else []), *SAMPLES])
    if kind in SAMPLES:
        return scalar(chance, kind)
    if kind == "union":
        return {"anyOf": [any_schema(chance, depth - 1) for _ in range(2)]}
    if kind == "array":
        return {"type": "array", "items": any_schema(chance, depth - 1)} | bounds(chance, ["minItems", "maxItems"])
    properties = {name: any_schema(chance, depth - 1) for name in "ab" if chance.random() < 0.8}
    required = [name for name in properties if chance.random() < 0.5]
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def relative(chance, schema):
    """The schema with a few changes, since two unrelated ones are hardly ever compatible."""
    if chance.random() < 0.1:
        return chance.choice([any_schema(chance, 1), {"anyOf": [any_schema(chance, 1), relative(chance, schema)]}])
    if "anyOf" in schema:
        return {"anyOf": [relative(chance, branch) for branch in schema["anyOf"][::-1]]}
    if "items" in schema:
        return schema | {"items": relative(chance, schema["items"])} | bounds(chance, ["minItems", "maxItems"])
    if "properties" in schema:
        kept = {name: relative(chance, each) for name, each in schema["properties"].items() if chance.random() < 0.9}
        return schema | {"properties": kept, "required": [name for name in kept if chance.random() < 0.3]}
    kind = next((each for each in SAMPLES if each in schema["type"]), "null")
    return chance.choice([schema, scalar(chance, kind), scalar(chance, {"number": "integer"}.get(kind, kind))])


def candidates(schema):
    """Values of the schema's shape, some of which break its bounds."""
    if "anyOf" in schema:
        return [value for branch in schema["anyOf"] for value in candidates(branch)]
    if "items" in schema:
        return [[]] + [[item] * length for item in values(schema["items"]) for length in (1, 2, 3)]
    if "properties" in schema:
        allowed = {name: values(each) for name, each in schema["properties"].items()}
        least = {name: allowed[name][0] for name in schema["required"] if allowed[name]}
        return [least] + [least | {name: value} for name in allowed for value in allowed[name]]
    return [value for kind in SAMPLES if kind in schema["type"] for value in SAMPLES[kind]]


def values(schema):
    return list(filter(Draft202012Validator(schema).is_valid, candidates(schema)))


def test_what_is_called_compatible_validates():
    verdicts = []

    @settings(
        derandomize=True, database=None, deadline=None, max_examples=1500, suppress_health_check=list(HealthCheck)
    )
    @given(st.randoms(use_true_random=True))
    def holds(chance):
        sender = any_schema(chance, 2)
        receiver = relative(chance, sender)
        assert reasons_refused(sender, sender) == []
        is_accepted = not reasons_refused(sender, receiver)
        if sender != receiver:
            verdicts.append(is_accepted)
        if is_accepted:
            is_valid = Draft202012Validator(receiver).is_valid
            assert [value for value in values(sender) if not is_valid(value)] == [], (sender, receiver)

    holds()
    assert min(verdicts.count(True), verdicts.count(False)) > 200
