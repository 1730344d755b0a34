"""The results of parsing: a part for each block, and the batches in which parts are cached.

A batch is kept or dropped as a whole. It holds all the parts of one large file, or one part that small files share.
Anything else that is cached as files, such as a shard's kit or a download, is also a batch with one part.
"""

import shutil
import weakref
import zlib
from pathlib import Path
from typing import Any, Literal

import msgspec

from meshhub.common.errors import InputError

# What to do at a bad line: stop reading, count it and go on, or also keep its message (for `validate`).
OnFault = Literal["stop", "skip", "list"]


class LineFault(msgspec.Struct, array_like=True):
    """A line that could not be read. `line` counts from the start of its piece, and is 0 for a whole document.

    `problem` is worded to follow the line's number, as in `line 7` + `.status is not a string`.
    """

    line: int
    code: str
    problem: str

    def as_error(self, file: str, lines_before: int) -> InputError:
        if not self.line:
            return InputError(self.code, f"{file}: {self.problem.lstrip('. ')}")
        return InputError(self.code, f"{file}: line {lines_before + self.line}{self.problem}")


class Extent(msgspec.Struct, array_like=True):
    """A range of a file's bytes with their checksum, by which a history recognises the file under any name."""

    start: int
    end: int
    crc32: int = 0


class PieceOutcome(msgspec.Struct, array_like=True):
    """The counts and faults from parsing one piece of a file.

    `faults` may hold only the first of the `bad_lines`. `unreadable` is the reason if the piece could not be read at
    all.
    """

    kind: str
    lines: int = 0
    records: int = 0
    masked_times: int = 0
    mistyped: int = 0
    others: dict[str, int] = {}  # Further counts that are particular to the format.
    bad_lines: int = 0
    faults: list[LineFault] = []
    unreadable: str | None = None
    extent: Extent | None = None  # Only `meshhub ingest` records this.

    def add_bytes(self, offset: int, content: memoryview) -> None:
        self.extent = extent = self.extent or Extent(offset, offset)
        extent.end, extent.crc32 = extent.end + len(content), zlib.crc32(content, extent.crc32)


class Part(msgspec.Struct):
    """The result of parsing one block. Piece `n` came from the file with `stamps[n]`, and gave `findings[n]`.

    The tables are either Parquet files in the batch's folder, listed in `checksums`, or Arrow `tables` in memory.
    """

    stamps: list[str]
    findings: list[PieceOutcome]
    checksums: dict[str, int] = {}
    tables: dict[str, Any] = {}
    rows: dict[str, int] = {}  # The number of rows in each table.

    @property
    def is_clean(self) -> bool:
        return not any(found.bad_lines or found.unreadable for found in self.findings)


def part_file(folder: Path, number: int, table: str) -> str:
    return f"{folder}/{number}.{table}.parquet"


class Batch:
    """Parts, and the folder that holds their files. The folder is deleted once nothing refers to the batch.

    `overflow` has the temporary folders of parts that were first held in memory and then had to go to disk.
    """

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
        """The tables of one part by name. Each is the path of a Parquet file, or an Arrow table."""
        part = self.parts[number]
        return part.tables or {table: self.file_of(number, table) for table in part.checksums}

    @property
    def stamps(self) -> set[str]:
        return {stamp for part in self.parts for stamp in part.stamps}
