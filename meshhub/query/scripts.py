"""Reads SQL from a file or from stdin: UTF-8 text of a bounded size, or an error that names the cause."""

import io
import sys

from meshhub.common import limits
from meshhub.common.errors import unreadable
from meshhub.common.small_files import read_small_text


def read_script(path: str) -> str:
    """`-` is stdin."""
    stdin = sys.stdin.buffer if sys.stdin else io.BytesIO()
    name = "stdin" if path == "-" else path
    try:
        return read_small_text(stdin if path == "-" else path, name, limits.QUERY_BYTES)
    except UnicodeDecodeError as error:
        raise unreadable(name, f"it is not UTF-8 (byte {error.start + 1}); save it as UTF-8") from None
