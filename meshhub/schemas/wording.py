"""The text of a reason after its subject, such as "must now be at least 1". It follows the basic rules' style."""

from meshhub.common import limits
from meshhub.schemas.javascript import json_text, number_text
from meshhub.schemas.nodes import Node
from meshhub.schemas.proof.terms import OUT_OF_STEPS, TOO_LARGE

_BOUNDS = {
    **dict.fromkeys(("minLength", "minimum", "minItems", "minProperties"), "at least"),
    **dict.fromkeys(("maxLength", "maximum", "maxItems", "maxProperties"), "at most"),
    "exclusiveMinimum": "above",
    "exclusiveMaximum": "below",
    "multipleOf": "a multiple of",
}
_PLAIN = {
    "uniqueItems": "must now hold no item twice",
    "contains": "must now hold the right number of items of a certain kind",
    "propertyNames": "may have a field whose name is not accepted",
    "anyOf": "may fit none of the accepted alternatives",
    "oneOf": "must now fit exactly one of the alternatives",
    "not": "may be something that is now ruled out",
    "if": "must now meet a condition",
    "dependentRequired": "may have a field without another that must now come with it",
    "dependentSchemas": "may have a field without meeting what must now come with it",
    "unevaluatedItems": "may have further items that are not accepted",
}
_LONGEST_LIST = 200  # characters


def refusal_words(keyword: str, receiver: Node) -> str:
    value = receiver.keywords.get(keyword)
    if receiver.written is False:
        return "is no longer accepted"
    if keyword in _BOUNDS and value is not None:
        return f"must now be {_BOUNDS[keyword]} {number_text(value)} ({keyword})"
    if keyword in ("enum", "const"):
        listed = json_text(list((receiver.values or {}).values()))
        return f"may be another value; only {listed if len(listed) <= _LONGEST_LIST else 'what is listed'} is accepted"
    if keyword in ("pattern", "format"):
        return f"must now match {value}" if keyword == "pattern" else f"must now have the format {value}"
    held = "items" if keyword.endswith(("items", "Items")) else "fields"
    return f"{_PLAIN.get(keyword, f'may have {held} that are not accepted')} ({keyword})"


def type_words(refused: list[str], receiver: Node) -> str:
    return f"may be {' | '.join(refused)}; only {' | '.join(receiver.keywords['type'])} is accepted"


def doubt_words(keyword: str) -> str:
    if keyword == OUT_OF_STEPS:
        return f"could not be compared within the limit of {limits.SCHEMA_COMPARISONS:,} steps"
    if keyword == TOO_LARGE:
        return "could not be checked, since a value that shows a break would be too large"
    return f"could not be checked against the keyword {json_text(keyword)}"
