"""A schema as places that point at each other: each is read once, however many `$ref`s lead to it.

A keyword that holds the wrong type of value counts as absent.
"""

from functools import cached_property
from typing import Any

from meshhub.schemas.javascript import json_text
from meshhub.schemas.pointers import Pointers

BOUNDS = ("minLength", "minimum", "minItems", "maxLength", "maximum", "maxItems")
_COMPARED = {
    *BOUNDS, "anyOf", "oneOf", "type", "enum", "const", "pattern",
    "required", "properties", "additionalProperties", "items",
}  # fmt: skip


class Place:
    """The keywords that hold at one place of a schema. `lost_ref` is a `$ref` that leads to no schema."""

    def __init__(self, schema: "Schema", keywords: Any, lost_ref: str | None = None) -> None:
        self._schema = schema
        self.written = keywords
        self.lost_ref = lost_ref
        self.allows_nothing = keywords is False
        self.keywords: dict[str, Any] = keywords if isinstance(keywords, dict) else {}
        self.allows_everything = not (self.allows_nothing or lost_ref is not None or _COMPARED & self.keywords.keys())
        self.is_closed = self.keywords.get("additionalProperties") is False
        self.pattern: str = self._keyword("pattern", str)
        self.types = list(self._names("type"))
        self.required = self._names("required") if self._keyword("required", list) else {}
        self.bounds = {name: self.keywords[name] for name in BOUNDS if type(self.keywords.get(name)) in (int, float)}

    def _keyword(self, name: str, kind: type) -> Any:
        value = self.keywords.get(name)
        return value if isinstance(value, kind) else kind()

    def _names(self, keyword: str) -> dict[str, None]:
        listed = self._keyword(keyword, list) or [self.keywords.get(keyword)]
        return dict.fromkeys(name for name in listed if isinstance(name, str))

    @cached_property
    def values(self) -> dict[str, Any] | None:
        """The values of `const` or `enum`, each under a text that equal values share."""
        listed = [self.keywords["const"]] if "const" in self.keywords else self.keywords.get("enum")
        return {json_text(value, sort_keys=True): value for value in listed} if isinstance(listed, list) else None

    @cached_property
    def properties(self) -> dict[str, "Place"]:
        return {name: self._schema.place(each) for name, each in self._keyword("properties", dict).items()}

    @cached_property
    def items(self) -> "Place | None":
        items = self.keywords.get("items")
        return self._schema.place(items) if isinstance(items, dict | bool) else None

    @cached_property
    def union(self) -> list["Place"]:
        return [self._schema.place(each) for each in self._keyword("anyOf", list) or self._keyword("oneOf", list)]

    @cached_property
    def branches(self) -> list["Place"]:
        """The union with the unions inside it opened, so that one that lists itself cannot vouch for itself."""
        branches, seen, pending = [], set(), [self]
        while pending:
            place = pending.pop()
            if place not in seen:
                seen.add(place)
                pending.extend(reversed(place.union))
                if not place.union:
                    branches.append(place)
        return branches or [self._schema.place(False)]

    def extended(self, beside: dict[str, Any]) -> "Place":
        """This place with the keywords written beside a `$ref` to it. Fields add up, and other keywords replace."""
        own = Place(self._schema, beside)
        if own.allows_everything or self.allows_nothing or self.lost_ref is not None:
            return self
        fields = {
            "properties": self._keyword("properties", dict) | own._keyword("properties", dict),
            "required": list(self.required | own.required),
        }
        merged = Place(self._schema, self.keywords | beside | fields)
        merged.written = beside
        return merged


class Schema:
    """One DTO's JSON Schema, within which its `$ref`s are followed."""

    def __init__(self, root: Any) -> None:
        self._pointers = Pointers(root)
        self._places: dict[int, Place] = {}  # by the identity of a value that the root keeps alive

    def place(self, value: Any) -> Place:
        referrers: dict[int, dict[str, Any]] = {}
        while id(value) not in self._places:
            ref = value.get("$ref") if isinstance(value, dict) else None
            if not isinstance(ref, str):
                self._places[id(value)] = Place(self, value)
            elif id(value) in referrers or (target := self._pointers.target(ref)) is None:
                self._places[id(value)] = Place(self, {}, lost_ref=ref)
            else:
                referrers[id(value)] = value
                value = target
        place = self._places[id(value)]
        for identity, referrer in reversed(referrers.items()):
            place = self._places[identity] = place.extended(referrer)
        return place
