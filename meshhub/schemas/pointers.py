"""Follows a `$ref` within its own document, by a JSON Pointer or to an anchor."""

from functools import cached_property
from typing import Any
from urllib.parse import unquote

_HOLD_VALUES = ("const", "enum", "default", "examples")  # An `$anchor` inside these is only data.
_HOLD_NAMES = ("properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions")


class Pointers:
    def __init__(self, root: Any) -> None:
        self._root = root

    def target(self, ref: str) -> Any:
        """The schema that a `$ref` leads to, or `None`."""
        document, *tokens = ref.split("/")
        if document.startswith("#") and document != "#" and not tokens:
            return self._anchors.get(unquote(document[1:]))
        value = self._root if document == "#" else None
        for token in tokens:
            key = token.replace("~1", "/").replace("~0", "~")
            if isinstance(value, list):
                value = value[int(key)] if key.isdecimal() and len(key) < 10 and int(key) < len(value) else None
            else:
                # Writers differ on whether they percent-encode a name.
                value = value.get(key, value.get(unquote(key))) if isinstance(value, dict) else None
        return value if isinstance(value, dict | bool) else None

    @cached_property
    def _anchors(self) -> dict[str, Any]:
        """The subschemas by anchor. A duplicate anchor maps to `None`, and one under an inner `$id` is left out."""
        found: dict[str, Any] = {}
        pending = [self._root]
        for value in pending:
            if isinstance(value, list):
                pending += value
            if not isinstance(value, dict):
                continue
            own_id = value["$id"] if isinstance(value.get("$id"), str) else "#"
            if value is not self._root and not own_id.startswith("#"):
                continue
            # Draft-07 writes an anchor as `"$id": "#name"`.
            names = (value.get("$anchor"), value.get("$dynamicAnchor"), own_id.partition("#")[2])
            for name in {each for each in names if isinstance(each, str)}:
                found[name] = value if found.get(name, value) is value else None
            for key, held in value.items():
                if key not in _HOLD_VALUES:
                    pending += held.values() if key in _HOLD_NAMES and isinstance(held, dict) else [held]
        return found
