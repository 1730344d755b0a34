"""Short ways to ask about two schemas, and a second validator to hold the answers against."""

import copy
import re

import msgspec
from jsonschema import Draft7Validator, Draft202012Validator, FormatChecker

from meshhub.schemas import compare
from tests.schemas import drawing

FORMATS = FormatChecker(["date", "ipv4", "email"])
FORMATS.checks("uuid")(lambda v: not isinstance(v, str) or re.fullmatch(r"(?i)[\da-f]{8}(-[\da-f]{4}){4}[\da-f]{8}", v))


def reasons_refused(sender, receiver):
    found = compare(sender, receiver)
    assert not found.doubts
    return [each.text for each in found.reasons]


def answer_of(found):
    return "broken" if found.reasons else "unchecked" if found.doubts else "compatible"


def has_example(found):
    return found.example is not msgspec.UNSET


def validator(schema):
    """The jsonschema library, which shares no code with the product's validator."""
    is_old = isinstance(schema, dict) and "draft-07" in schema.get("$schema", "")
    is_old |= any(isinstance(place.get("items"), list) for _, place in drawing.places(schema))
    return (Draft7Validator if is_old else Draft202012Validator)(schema, format_checker=FORMATS)


def as_meant(schema):
    """Without a format that has a pattern beside it, where the pattern says it all."""
    schema = copy.deepcopy(schema)
    for _, place in drawing.places(schema):
        if any(isinstance(each, dict) and "pattern" in each for each in (place, *place.get("allOf", ()))):
            place.pop("format", None)
    return schema


def as_sent(schema):
    """The one convention: an object that lists `properties`, and says nothing of others, has only those it names."""
    schema = as_meant(schema)
    for _, place in drawing.places(schema):
        if "properties" in place and not place.keys() & {"additionalProperties", "patternProperties"}:
            names = [*place["properties"], *place.get("required", ())]
            place["allOf"] = [*place.get("allOf", ()), {"propertyNames": {"enum": names}}]
    return schema
