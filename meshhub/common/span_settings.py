"""The parts of `--config` that decide what is read from a span: `[keys]`, `[attributes]` and `[housekeeping]`."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from meshhub.common import limits

SECTIONS = {
    "keys": (
        "tenant", "thread", "user", "model", "provider", "input-tokens", "uncached-input-tokens", "output-tokens",
        "total-tokens", "cache-read-tokens", "cache-write-tokens", "cost",
    ),
    "attributes": ("keep", "drop"),
    "housekeeping": ("add", "remove"),
}  # fmt: skip
_KEY = re.compile(r"[^#*]*\*?[^#*]*(#(\*|[\w.-]*))?")


class SpanSettings(NamedTuple):
    """The settings that affect how spans are parsed, so cached files are parsed again when they change.

    `keys` pairs the name of each figure, such as `cost`, with the attribute keys to read it from. The rest are globs.
    """

    keys: tuple[tuple[str, tuple[str, ...]], ...] = ()
    keep: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    housekeeping: tuple[str, ...] = ()
    not_housekeeping: tuple[str, ...] = ()


def read_span_settings(sections: Mapping[str, Mapping[str, Any]]) -> SpanSettings:
    """Checks the values in these sections, and raises a `ValueError` that names a bad one.

    `sections` must have every section of `SECTIONS`, and the caller must already have refused unknown keys.
    """

    def texts(section: str, name: str) -> tuple[str, ...]:
        return _texts(sections[section].get(name, []), f"{section}.{name}")

    keys = tuple((figure, texts("keys", figure)) for figure in sorted(sections["keys"]))
    for figure, key in ((figure, key) for figure, its_keys in keys for key in its_keys):
        if not _KEY.fullmatch(key):
            advice = "it may have one *, and a field of JSON text after a #, as in usage#details.cached"
            raise ValueError(f"keys.{figure} has {key[:60]!r}, which is no key: {advice}")
    if sum(len(its_keys) for _, its_keys in keys) > limits.CONFIGURED_KEYS:
        raise ValueError(f"keys has more than the limit of {limits.CONFIGURED_KEYS} keys")
    added, removed = texts("housekeeping", "add"), texts("housekeeping", "remove")
    for path in (*added, *removed):
        if not path.startswith(("/", "*")):
            raise ValueError(f"housekeeping has {path[:60]!r}, which is no path: one begins with / or *")
    return SpanSettings(keys, texts("attributes", "keep"), texts("attributes", "drop"), added, removed)


def _texts(value: Any, place: str) -> tuple[str, ...]:
    """Checks that a value is a list of strings. A single string counts as a list of one."""
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(each, str) and each.strip() and each.isprintable() for each in items):
        raise ValueError(f'{place} is not a list of strings with something in them, such as ["a.b"]')
    return tuple(each.strip() for each in items)


def pattern_of(globs: Iterable[str]) -> str:
    """A regular expression, for Python or SQL, that matches what any of the globs does. Only `*` is special in them."""
    return "|".join(".*".join(map(re.escape, re.split(r"\*+", each))) for each in globs) or r"\b\B"
