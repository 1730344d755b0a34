"""Each rule of the comparison, with its exact reason. A row is the sender, the receiver and the reasons."""

import pytest

from tests.schemas.asking import reasons_refused
from tests.support.declared import TEXT, fields

NUMBER, INTEGER, NULL = ({"type": name} for name in ("number", "integer", "null"))
CLOSED = {"additionalProperties": False}


def array(items):
    return {"type": "array", "items": items}


UNIONS = [
    ({"anyOf": [INTEGER, NUMBER]}, NUMBER, []),
    (
        {"oneOf": [TEXT, NUMBER, NULL]},
        NUMBER,
        [f"the value may be {t}; only number is accepted" for t in ("string", "null")],
    ),
    (TEXT, {"oneOf": [NUMBER, TEXT]}, []),
    (NULL, {"anyOf": [NUMBER, TEXT]}, ["the value may be null; only number is accepted"]),
    ({"anyOf": [TEXT, NULL]}, {"anyOf": [NULL, {"anyOf": [NUMBER, TEXT]}]}, []),
    (TEXT, {"anyOf": [TEXT], "minLength": 3}, ["the value must now be at least 3 (minLength)"]),
]
TYPES = [
    (INTEGER, NUMBER, []),
    (NUMBER, INTEGER, ["the value may be number; only integer is accepted"]),
    ({"type": ["string", "integer", "null"]}, NUMBER, ["the value may be string | null; only number is accepted"]),
    (NULL, {"type": ["string", "number"]}, ["the value may be null; only string | number is accepted"]),
    ({}, NUMBER, ["the value may be of any type; only number is accepted"]),
    (TEXT, {}, []),
    (TEXT, True, []),
    (False, NUMBER, []),
    (fields(a=TEXT), fields(a=False), ["a is no longer accepted"]),
]
VALUES = [
    ({"enum": ["b"]}, {"enum": ["a", "b"]}, []),
    ({"enum": ["a", "void"]}, {"const": "a"}, ['the value may be ["void"], which is not accepted']),
    (TEXT, {"enum": ["a", "b"]}, ['the value may be any value; only ["a","b"] is accepted']),
    ({"const": None}, {"enum": [0]}, ["the value may be [null], which is not accepted"]),
    ({"enum": [1.0, True, "1"]}, {"const": 1}, ['the value may be [true,"1"], which is not accepted']),
    ({"const": {"a": 1, "b": 2}}, {"const": {"b": 2, "a": 1}}, []),
    ({"const": {"é": [2.0]}}, {"const": 0}, ['the value may be [{"é":[2]}], which is not accepted']),
]
BOUNDS = [
    (TEXT | {"minLength": 3, "maxLength": 9}, TEXT | {"minLength": 3, "maxLength": 9}, []),
    ({"minimum": 4, "maximum": 8}, {"minimum": 3, "maximum": 9}, []),
    (TEXT | {"minLength": 2}, TEXT | {"minLength": 3}, ["the value must now be at least 3 (minLength)"]),
    (NUMBER | {"maximum": 10}, NUMBER | {"maximum": 9}, ["the value must now be at most 9 (maximum)"]),
    (INTEGER, NUMBER | {"minimum": 0}, ["the value must now be at least 0 (minimum)"]),
    (TEXT | {"pattern": "^A"}, TEXT | {"pattern": "^A"}, []),
    (TEXT | {"pattern": "^B"}, TEXT | {"pattern": "^A"}, ["the value must now match ^A"]),
    (NULL, {"type": ["string", "object", "null"], "minLength": 1, "pattern": "a", "required": ["a"]}, []),
]
OBJECTS = [
    (fields(a=TEXT, b=TEXT), fields([], a=TEXT, c=TEXT), []),
    (fields([], a=TEXT), fields(a=TEXT), ['field "a" is now required; the sender may leave it out']),
    (fields(), fields(a=TEXT), ['field "a" is now required; the sender does not send it']),
    (fields([], a=TEXT), fields() | CLOSED, ['field "a" is no longer accepted']),
    (fields(a=fields(b=TEXT)), fields(a=fields() | CLOSED), ['field "a.b" is no longer accepted']),
    (
        fields(),
        fields(a=TEXT) | {"type": ["object", "null"]},
        ['field "a" is now required; the sender does not send it'],
    ),
    (fields(), {"required": ["a"]}, ['field "a" is now required; the sender does not send it']),
    (fields(type=TEXT, items=TEXT), fields(type=TEXT, items=NULL), ["items may be string; only null is accepted"]),
]
ARRAYS = [
    (array(INTEGER), array(NUMBER), []),
    ({"type": "array"}, array(NUMBER), ["[] may be of any type; only number is accepted"]),
    (array(array(TEXT)), array(array(NUMBER)), ["[][] may be string; only number is accepted"]),
    (
        fields(lines=array(fields(amount=TEXT))),
        fields(lines=array(fields(amount=NUMBER, tax=NUMBER))),
        [
            'field "lines[].tax" is now required; the sender does not send it',
            "lines[].amount may be string; only number is accepted",
        ],
    ),
]


@pytest.mark.parametrize(("sender", "receiver", "reasons"), UNIONS + TYPES + VALUES + BOUNDS + OBJECTS + ARRAYS)
def test_a_rule_gives_its_reason(sender, receiver, reasons):
    assert reasons_refused(sender, receiver) == reasons


def test_reasons_come_in_the_order_of_the_rules_and_not_of_the_keys():
    receiver = {"items": NULL, "properties": {"kept": NULL}, "required": ["new"], "pattern": "^A", **CLOSED}
    receiver |= {"maxItems": 6, "maximum": 5, "maxLength": 4, "minItems": 3, "minimum": 2, "minLength": 1}
    receiver |= {"const": "a", "type": "object"}
    assert reasons_refused({"items": TEXT, "properties": {"old": TEXT, "kept": TEXT}}, receiver) == [
        "the value may be of any type; only object is accepted",
        'the value may be any value; only ["a"] is accepted',
        "the value must now be at least 1 (minLength)",
        "the value must now be at least 2 (minimum)",
        "the value must now be at least 3 (minItems)",
        "the value must now be at most 4 (maxLength)",
        "the value must now be at most 5 (maximum)",
        "the value must now be at most 6 (maxItems)",
        "the value must now match ^A",
        'field "new" is now required; the sender does not send it',
        'field "old" is no longer accepted',
        "kept may be string; only null is accepted",
        "[] may be string; only null is accepted",
    ]


@pytest.mark.parametrize(
    ("number", "text"),
    [
        (3.0, "3"),
        (-0.0, "0"),
        (-2.5, "-2.5"),
        (0.000001, "0.000001"),
        (1.5e-7, "1.5e-7"),
        (1e20, "100000000000000000000"),
        (10**21, "1e+21"),
        (2**53 + 1, "9007199254740992"),
        pytest.param(10**400, "Infinity", id="past a double"),
    ],
)
def test_numbers_print_as_in_javascript(number, text):
    assert reasons_refused(NUMBER, {"maximum": number}) == [f"the value must now be at most {text} (maximum)"]
