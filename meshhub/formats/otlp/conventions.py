"""Reads the tables in `writers/`, which say under which keys each writer puts what meshhub needs.

`docs/writers.md` describes a table. A new writer is one more file there, and no code.
"""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import msgspec

Role = Literal["model", "tool", "agent", "outcome", "other"]
BY_SPAN_NAME = "span"  # in place of a key under `roles`


class Only(msgspec.Struct, frozen=True, rename="kebab", forbid_unknown_fields=True):
    """Globs that a span must match for a writer's table to apply to it."""

    span: str | None = None
    scope: str | None = None
    scope_version: str | None = None


class Writer(msgspec.Struct, frozen=True, rename="kebab", forbid_unknown_fields=True):
    """One writer's table. `content` and `not_usage` are globs of lower-case keys, and apply to all writers' spans."""

    name: str
    source: str
    only: Only | None = None
    usage: Literal["own", "running"] | None = None
    roles: Mapping[str, Mapping[Role, list[str]]] = {}
    keys: Mapping[str, list[str]] = {}
    content: list[str] = []
    not_usage: list[str] = []


@functools.cache
def writers() -> list[Writer]:
    """The writers in order of precedence: the GenAI conventions first, and then the others by name."""
    files = sorted(Path(__file__).with_name("writers").glob("*.toml"), key=lambda file: (file.stem != "genai", file))
    return [msgspec.toml.decode(file.read_bytes(), type=Writer) for file in files]
