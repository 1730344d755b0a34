"""Follows a `$ref` within its own document."""

from typing import Any
from urllib.parse import unquote


def pointed_at(root: Any, ref: str) -> Any:
    """What a JSON Pointer into this document leads to, or `None`."""
    document, *tokens = ref.split("/")
    value = root if document == "#" else None
    for token in tokens:
        key = token.replace("~1", "/").replace("~0", "~")
        if isinstance(value, list):
            value = value[int(key)] if key.isdecimal() and len(key) < 10 and int(key) < len(value) else None
        else:
            # Writers differ on whether they percent-encode a name.
            value = value.get(key, value.get(unquote(key))) if isinstance(value, dict) else None
    return value if isinstance(value, dict | bool) else None
