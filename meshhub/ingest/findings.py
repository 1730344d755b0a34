"""What reading a piece of a record file finds, apart from its records."""

import zlib
from typing import Literal

import msgspec

from meshhub.common.errors import InputError

OnFault = Literal["stop", "skip", "list"]  # at a bad line: end there, count it, or name it too


class LineFault(msgspec.Struct, array_like=True):
    """`line` counts from the start of its piece, and is 0 in a file that is one document.

    `problem` follows the line's number: `.status is not a string`.
    """

    line: int
    code: str
    problem: str

    def as_error(self, file: str, lines_before: int) -> InputError:
        if not self.line:
            return InputError(self.code, f"{file}: {self.problem.lstrip('. ')}")
        return InputError(self.code, f"{file}: line {lines_before + self.line}{self.problem}")


class Extent(msgspec.Struct, array_like=True):
    """The bytes of a file from `start` to before `end`, by which a history knows the file under any name."""

    start: int
    end: int
    crc32: int = 0


class Findings(msgspec.Struct, array_like=True):
    """`faults` may hold only the first of the `bad_lines`. `unreadable` is why the piece could not be read at all."""

    kind: str
    lines: int = 0
    records: int = 0
    masked_times: int = 0
    mistyped: int = 0
    others: dict[str, int] = {}  # what else its format counts
    bad_lines: int = 0
    faults: list[LineFault] = []
    unreadable: str | None = None
    extent: Extent | None = None  # noted only for `ingest`

    def add_bytes(self, offset: int, content: memoryview) -> None:
        self.extent = extent = self.extent or Extent(offset, offset)
        extent.end, extent.crc32 = extent.end + len(content), zlib.crc32(content, extent.crc32)
