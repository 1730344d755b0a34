"""What the two protocols ask of a request alike: a version of 1.x, plain names, and no key that would be misread."""

import re
from collections.abc import Collection
from typing import Any

from meshhub.common import limits
from meshhub.signals.events import shown
from meshhub.signals.reading.fields import seq_of, text_of
from meshhub.signals.reading.text import schema_fault

_VERSION_1 = re.compile(r"1(\.[0-9]+){0,2}")


def version_fault(version: str) -> str | None:
    return (
        None
        if _VERSION_1.fullmatch(version)
        else f"A2A version {shown(version)} is not supported: this server speaks 1.x"
    )


def name_of(value: Any, place: str) -> str:
    name = text_of(value, place)
    if len(name) > limits.SIGNAL_NAME_LENGTH:
        raise schema_fault(f"{place} is past the limit of {limits.SIGNAL_NAME_LENGTH} characters")
    if not name.isprintable():
        raise schema_fault(f"{place} holds a character that cannot be printed")
    return name


def watermark_of(fields: dict[str, Any], key: str, place: str) -> int | None:
    return None if fields.get(key) is None else seq_of(fields[key], f"{place}.{key}")


def refuse_other_keys(fields: dict[str, Any], known: Collection[str], place: str) -> None:
    """Where every key is optional, a misspelt watermark would silently mean the head."""
    for key in fields:
        if key not in known:
            raise schema_fault(f"{place} has the unknown key {shown(key)}; it takes {' and '.join(known)}")
