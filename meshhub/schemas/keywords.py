"""Translates the keywords of one schema object to draft 2020-12, and sets aside those that are not understood."""

import math
import re
from collections.abc import Callable
from typing import Any

KINDS = ("string", "number", "boolean", "object", "array", "null")  # in the order that examples are looked for
_KIND_OF_TYPE: dict[type, str] = {str: "string", dict: "object", list: "array"}

ONE_SCHEMA = (
    "additionalProperties", "propertyNames", "items", "contains", "not", "if", "then", "else",
    "unevaluatedProperties", "unevaluatedItems",
)  # fmt: skip
SCHEMA_LISTS = ("allOf", "anyOf", "oneOf", "prefixItems")
SCHEMA_MAPS = ("properties", "patternProperties", "dependentSchemas")
REFERENCES = {"$ref", "$dynamicRef", "$recursiveRef"}  # If not followed, equal text may mean two schemas.

# JSON Schema ignores a key that it does not know, and zod's `.meta()`, Pydantic's `json_schema_extra` and `x-` keys
# rely on that. But some validators enforce the keys below, so they count as not understood and are never ignored.
_ENFORCED_ELSEWHERE = {
    "dependencies", "disallow", "divisibleBy", "extends", "propertyDependencies",  # other drafts
    "nullable",  # OpenAPI 3.0
    "ge", "gt", "le", "lt", "decimal_places",  # Pydantic's, for a bound that JSON Schema cannot state
    "formatMinimum", "formatMaximum", "formatExclusiveMinimum", "formatExclusiveMaximum", "typeof", "instanceof",  # Ajv
    "range", "exclusiveRange", "regexp", "uniqueItemProperties", "allRequired", "anyRequired", "oneRequired",
    "patternRequired", "prohibited", "deepProperties", "deepRequired", "select", "selectCases", "selectDefault",
}  # fmt: skip
_RESERVED_OR_A_BOUND = re.compile(r"\$|(min|max)[A-Z_]")
_RESERVED_ANNOTATIONS = {
    "$schema", "$id", "$anchor", "$dynamicAnchor", "$recursiveAnchor", "$comment", "$defs", "$vocabulary",
}  # fmt: skip
_COUNTS = (
    "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties", "minContains", "maxContains",
)  # fmt: skip


def kind_of(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return "null" if value is None else "boolean"
    return _KIND_OF_TYPE.get(type(value), "number")


def identity(value: Any) -> Any:
    """Returns a hashable key that is equal for equal JSON values: `1` equals `1.0`, but not `true`."""
    if isinstance(value, dict):
        return frozenset((key, identity(each)) for key, each in value.items())
    if isinstance(value, list):
        return ("array", *map(identity, value))
    return ("boolean", value) if isinstance(value, bool) else value


def _is_schema(value: Any) -> bool:
    return isinstance(value, dict | bool)


def _is_number(value: Any) -> bool:
    return type(value) is int or (type(value) is float and math.isfinite(value))


def _is_text(value: Any) -> bool:
    return isinstance(value, str)


def _list_of(is_item: Callable[[Any], bool], least: int = 0) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, list) and len(value) >= least and all(map(is_item, value))


def _map_of(is_item: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, dict) and all(map(is_item, value.values()))


_IS_WELL_FORMED: dict[str, Callable[[Any], bool]] = {
    **dict.fromkeys(ONE_SCHEMA, _is_schema),
    **dict.fromkeys(SCHEMA_LISTS, _list_of(_is_schema, 1)),
    **dict.fromkeys(SCHEMA_MAPS, _map_of(_is_schema)),
    **dict.fromkeys(_COUNTS, lambda value: _is_number(value) and value >= 0 and value == int(value)),
    **dict.fromkeys(("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"), _is_number),
    **dict.fromkeys(("pattern", "format", "$ref"), _is_text),
    "multipleOf": lambda value: _is_number(value) and value > 0,
    "type": _list_of(lambda name: name in (*KINDS, "integer"), 1),
    "const": lambda _: True,
    "enum": lambda value: isinstance(value, list),
    "required": _list_of(_is_text),
    "dependentRequired": _map_of(_list_of(_is_text)),
    "uniqueItems": lambda value: isinstance(value, bool),
}
_LOWER_CASE = {name.lower() for name in _IS_WELL_FORMED}


def read_keywords(written: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Returns the keywords that are understood, and those that may restrict values but are unknown or malformed."""
    understood, others = {}, {}
    for name, value in _respelled(written).items():
        if name in _IS_WELL_FORMED and _IS_WELL_FORMED[name](value):
            understood[name] = int(value) if name in _COUNTS else value
        elif _may_assert(name):
            others[name] = value
    return understood, others


def _may_assert(name: str) -> bool:
    """Whether an unknown key may restrict values. A misspelled keyword, such as `unique_items`, was meant to."""
    if name in _RESERVED_ANNOTATIONS:
        return False
    is_keyword = name.replace("_", "").lower() in _LOWER_CASE
    return is_keyword or name in _ENFORCED_ELSEWHERE or bool(_RESERVED_OR_A_BOUND.match(name))


def _respelled(written: dict[str, Any]) -> dict[str, Any]:
    keywords = dict(written)
    if isinstance(keywords.get("type"), str):
        keywords["type"] = [keywords["type"]]
    rest = keywords.pop("additionalItems", True)
    if isinstance(keywords.get("items"), list) and "prefixItems" not in keywords:
        keywords |= {"prefixItems": keywords["items"], "items": rest}
    if keywords.get("prefixItems") == []:  # an empty tuple
        del keywords["prefixItems"]
    is_draft_7 = not keywords.keys() & {"dependentRequired", "dependentSchemas"}
    if is_draft_7 and isinstance(keywords.get("dependencies"), dict):
        for name, needs in keywords.pop("dependencies").items():
            keywords.setdefault("dependentRequired" if isinstance(needs, list) else "dependentSchemas", {})[name] = (
                needs
            )
    # A format next to a pattern only names that pattern, so it is dropped. zod puts several patterns under `allOf`.
    beside = [keywords, *(keywords["allOf"] if isinstance(keywords.get("allOf"), list) else ())]
    if any(isinstance(each, dict) and _is_text(each.get("pattern")) for each in beside):
        keywords.pop("format", None)
    return keywords
