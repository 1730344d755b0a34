"""A batch is what is kept or dropped as one: the parts of one large record file, or one part shared by small ones."""

import shutil
import weakref
from pathlib import Path
from typing import Any

import msgspec

from meshhub.ingest.findings import Findings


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
