"""A JSON Schema as the basic rules read it: a graph in which each subschema is read once.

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


class Subschema:
    """The keywords of one subschema, with its `$ref` followed. `lost_ref` is a `$ref` that leads to no schema."""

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
        """The values of `const` or `enum`, keyed by a JSON text that is the same for equal values."""
        listed = [self.keywords["const"]] if "const" in self.keywords else self.keywords.get("enum")
        return {json_text(value, sort_keys=True): value for value in listed} if isinstance(listed, list) else None

    @cached_property
    def properties(self) -> dict[str, "Subschema"]:
        return {name: self._schema.subschema(each) for name, each in self._keyword("properties", dict).items()}

    @cached_property
    def items(self) -> "Subschema | None":
        items = self.keywords.get("items")
        return self._schema.subschema(items) if isinstance(items, dict | bool) else None

    @cached_property
    def union(self) -> list["Subschema"]:
        return [self._schema.subschema(each) for each in self._keyword("anyOf", list) or self._keyword("oneOf", list)]

    @cached_property
    def branches(self) -> list["Subschema"]:
        """The union's branches with nested unions flattened, so a union that lists itself does not prove itself."""
        branches, seen, pending = [], set(), [self]
        while pending:
            subschema = pending.pop()
            if subschema not in seen:
                seen.add(subschema)
                pending.extend(reversed(subschema.union))
                if not subschema.union:
                    branches.append(subschema)
        return branches or [self._schema.subschema(False)]

    def extended(self, beside: dict[str, Any]) -> "Subschema":
        """Merges in the keywords written beside a `$ref` to this subschema. Fields add up, and the rest replace."""
        own = Subschema(self._schema, beside)
        if own.allows_everything or self.allows_nothing or self.lost_ref is not None:
            return self
        fields = {
            "properties": self._keyword("properties", dict) | own._keyword("properties", dict),
            "required": list(self.required | own.required),
        }
        merged = Subschema(self._schema, self.keywords | beside | fields)
        merged.written = beside
        return merged


class Schema:
    """One JSON Schema document. A `$ref` is followed only within its own document."""

    def __init__(self, root: Any) -> None:
        self._pointers = Pointers(root)
        self._subschemas: dict[int, Subschema] = {}  # Keyed by the `id` of a value that the root keeps alive.

    def subschema(self, value: Any) -> Subschema:
        referrers: dict[int, dict[str, Any]] = {}
        while id(value) not in self._subschemas:
            ref = value.get("$ref") if isinstance(value, dict) else None
            if not isinstance(ref, str):
                self._subschemas[id(value)] = Subschema(self, value)
            elif id(value) in referrers or (target := self._pointers.target(ref)) is None:
                self._subschemas[id(value)] = Subschema(self, {}, lost_ref=ref)
            else:
                referrers[id(value)] = value
                value = target
        subschema = self._subschemas[id(value)]
        for identity, referrer in reversed(referrers.items()):
            subschema = self._subschemas[identity] = subschema.extended(referrer)
        return subschema
