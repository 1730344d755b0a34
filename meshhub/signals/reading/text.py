"""Reads UTF-8 text, with or without a byte order mark. Any other kind of file is refused early, and named."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from meshhub.common import limits
from meshhub.common.errors import InputError, reason_of

STANDARD_INPUT = "-"

# How other kinds of file begin, once their undecodable bytes are escaped.
_OTHER_KINDS = {
    ("\udcff\udcfe", "\udcfe\udcff"): "is UTF-16, not UTF-8: save it as UTF-8 (in Excel, as CSV UTF-8)",
    ("PK\x03\x04", "\udcd0\udccf\x11"): "is a workbook or an archive, not text: save the sheet as CSV UTF-8",
    ("\x1f\udc8b",): "is compressed with gzip: unpack it first",
    ("PAR1\x15",): "is Parquet, not text",
}


def schema_fault(message: str) -> InputError:
    return InputError("hub.input-schema", message)


def name_of(path: Path) -> str:
    return "standard input" if str(path) == STANDARD_INPUT else str(path)


def lines_of(path: Path, limit: int = limits.SIGNAL_LINE_BYTES) -> Iterator[str]:
    """Yields each line with its ending, which may be LF, CRLF or CR."""
    name, number = name_of(path), 0
    with _opened(path) as file:
        while line := file.readline(limit + 1):
            number += 1
            if number == 1:
                _refuse_other_kinds(line, name)
            if len(line) > limit:
                raise _too_large(f"{name}: line {number}", limit)
            if "\0" in line:
                raise schema_fault(f"{name}: line {number} holds a NUL byte: the file is UTF-16 or binary, not UTF-8")
            if not line.isascii():
                try:
                    line.encode()
                except UnicodeEncodeError:
                    advice = "save the file as UTF-8 (in Excel, as CSV UTF-8)"
                    raise schema_fault(f"{name}: line {number} is not UTF-8: {advice}") from None
            yield line


def small_text(path: Path, limit: int) -> str:
    lines, size = [], 0
    for line in lines_of(path, limit):
        size += len(line)
        if size > limit:
            raise _too_large(name_of(path), limit)
        lines.append(line)
    return "".join(lines)


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[TextIO]:
    is_piped = str(path) == STANDARD_INPUT
    try:
        source = sys.stdin.fileno() if is_piped else path
        with open(source, encoding="utf-8-sig", errors="surrogateescape", newline="", closefd=not is_piped) as file:
            yield file
    except FileNotFoundError:
        raise InputError("hub.input-not-found", f"{path} does not exist") from None
    except OSError as error:
        raise InputError("hub.input-unreadable", f"cannot read {name_of(path)}: {reason_of(error)}") from None


def _refuse_other_kinds(first_line: str, name: str) -> None:
    for beginnings, problem in _OTHER_KINDS.items():
        if first_line.startswith(beginnings):
            raise schema_fault(f"{name} {problem}")


def _too_large(place: str, limit: int) -> InputError:
    return InputError("hub.input-limit", f"{place} is past the limit of {limit // limits.MIB} MiB")
