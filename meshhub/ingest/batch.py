"""A batch is what is kept or dropped as one: the parts of one large record file, or one part shared by small ones."""

import shutil
import weakref
import zlib
from pathlib import Path
from typing import Any, Literal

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


class Part(msgspec.Struct):
    """One block's outcome. Piece `n` came from the file that had `stamps[n]`.

    Its tables are either Parquet files in its batch's folder, with their `checksums`, or Arrow `tables` in memory.
    """

    stamps: list[str]
    findings: list[Findings]
    checksums: dict[str, int] = {}
    tables: dict[str, Any] = {}
    rows: dict[str, int] = {}  # of each table

    @property
    def is_clean(self) -> bool:
        return not any(found.bad_lines or found.unreadable for found in self.findings)


def part_file(folder: Path, number: int, table: str) -> str:
    return f"{folder}/{number}.{table}.parquet"


class Batch:
    """Its folders go when the last hub that reads it does. `overflow` has those of parts that `folder` did not take."""

    def __init__(self, parts: list[Part], folder: Path) -> None:
        self.parts = parts
        self.folder = self._owned(folder)
        self.overflow: dict[int, Path] = {}

    def _owned(self, folder: Path) -> Path:
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return folder

    def add_overflow(self, number: int, folder: Path) -> Path:
        return self.overflow.setdefault(number, self._owned(folder))

    def file_of(self, number: int, table: str) -> str:
        return part_file(self.overflow.get(number, self.folder), number, table)

    def tables_of(self, number: int) -> dict[str, Any]:
        """Each table of a part, as the path of its file or as it is in memory."""
        part = self.parts[number]
        return part.tables or {table: self.file_of(number, table) for table in part.checksums}

    @property
    def stamps(self) -> set[str]:
        return {stamp for part in self.parts for stamp in part.stamps}
