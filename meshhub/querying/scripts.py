"""Reads SQL from a file or from stdin: UTF-8 text of a bounded size, or an error that names the cause."""

import sys
from pathlib import Path

from meshhub import limits
from meshhub.errors import InputError
from meshhub.loaders.discovery import unreadable


def read_script(path: str) -> str:
    """`-` is stdin."""
    name = "stdin" if path == "-" else path
    try:
        if path == "-":
            content = sys.stdin.buffer.read(limits.QUERY_BYTES + 1) if sys.stdin else b""
        else:
            with Path(path).open("rb") as stream:
                content = stream.read(limits.QUERY_BYTES + 1)
    except FileNotFoundError:
        raise InputError("hub.input-not-found", f"{name}: no such file") from None
    except OSError as error:
        raise unreadable(name, error) from None
    if len(content) > limits.QUERY_BYTES:
        raise InputError(
            "hub.input-limit", f"{name}: is past the limit of {limits.QUERY_BYTES // limits.MIB} MiB of SQL"
        )
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise unreadable(name, f"it is not UTF-8 (byte {error.start + 1}); save it as UTF-8") from None
