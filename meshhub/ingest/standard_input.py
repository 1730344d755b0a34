"""Saves standard input as a temporary file, so that it is read in blocks and read again like any other."""

import shutil
import sys
from pathlib import Path

from meshhub.common import limits
from meshhub.common.errors import UsageError, reason_of, unreadable
from meshhub.ingest.kinds import SIGNATURE_BYTES, compressed_ending

STDIN_PATH = "-"
STDIN_NAME = "<stdin>"


def save_standard_input(folder: Path) -> str:
    """Returns the path of the copy. It ends in `.gz` or `.zst` if the content is compressed in that way."""
    if sys.stdin is None or sys.stdin.isatty():
        raise UsageError("usage.missing-argument", "`-` reads standard input, and nothing is piped into it")
    try:
        head = sys.stdin.buffer.read(SIGNATURE_BYTES)
    except OSError as error:
        raise unreadable(STDIN_NAME, error) from None
    copy = folder / f"stdin{compressed_ending(head)}"
    try:
        with copy.open("wb") as stream:
            stream.write(head)
            shutil.copyfileobj(sys.stdin.buffer, stream, limits.MIB)
    except OSError as error:
        message = f"cannot save standard input in {folder.parent}: {reason_of(error)}"
        raise UsageError("hub.out-of-disk", message) from None
    return str(copy)
