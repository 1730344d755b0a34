"""Reads a small file whole, such as settings or SQL, without ever reading far past its size limit."""

import re
from pathlib import Path
from typing import BinaryIO

from meshhub.common import limits
from meshhub.common.buckets.addresses import address_of, is_address
from meshhub.common.errors import InputError, unreadable


def read_small_text(source: str | Path | BinaryIO, name: str, limit: int) -> str:
    """Reads UTF-8 text. The caller handles `UnicodeDecodeError`, since its error code depends on the kind of file."""
    try:
        if isinstance(source, str) and is_address(source):
            from meshhub.common.buckets.objects import object_at, read_range

            stored = object_at(address_of(source))
            content = read_range(stored, 0, min(stored.size, limit + 1))
        elif isinstance(source, str | Path):
            with Path(source).open("rb") as stream:
                content = stream.read(limit + 1)
        else:
            content = source.read(limit + 1)
    except FileNotFoundError:
        raise InputError("hub.input-not-found", f"{name}: no such file") from None
    except OSError as error:
        raise unreadable(name, error) from None
    if len(content) > limit:
        raise InputError("hub.input-limit", f"{name}: is past the limit of {limit // limits.MIB} MiB")
    return content.decode("utf-8-sig")


def line_at_fault(error: ValueError, toml: str) -> str:
    """The line that tomllib's error is about. A message should quote it, since an editor may not show the cause."""
    place = re.search(r"at line (\d+), column \d+\)$", str(error))
    return toml.split("\n")[int(place[1]) - 1 if place else -1][:120]
