"""Reads signals from CSV as spreadsheets save it.

The header tells the delimiter and the columns, and no row of data is skipped. A file has one decimal mark, and an
ambiguous number is refused.
"""

import csv
import math
import re
from collections.abc import Iterator
from decimal import Decimal
from enum import StrEnum
from typing import NamedTuple

from meshhub.common import limits
from meshhub.signals.events import LARGEST_SEQ, Signal, shown
from meshhub.signals.reading.text import schema_fault

_FIELDS = Signal.__struct_fields__
_DELIMITERS = ",;\t|"
_TITLE_LINES = 20  # The most lines that may stand above the header.
_NOT_IN_A_NAME = re.compile(r"[\s_\-\ufeff]")


class Mark(StrEnum):
    """A decimal mark."""

    POINT = "point"
    COMMA = "comma"


_SPACES = " '’\u00a0\u202f"  # These can only separate thousands, and are never a decimal mark.


def _spelling(mark: str, grouping: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?P<group>[{grouping}{_SPACES}])\d{{3}}(?:(?P=group)\d{{3}})*|\d+"
    return re.compile(rf"[-+−]?(?:(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d{{1,4}})?", re.ASCII)


def _plain(mark: str, grouping: str) -> dict[int, int | None]:
    return str.maketrans(f"{mark}−", ".-", grouping + _SPACES)


_SPELLINGS = {Mark.POINT: (_spelling(".", ","), _plain(".", ",")), Mark.COMMA: (_spelling(",", "."), _plain(",", "."))}


class NumberReader:
    """Reads the numbers of one file. Unless a decimal mark is given, the first unambiguous number decides it."""

    def __init__(self, mark: Mark | None, delimiter: str) -> None:
        self._mark = mark
        self._because = f"--decimal {mark} was given"
        # Semicolons come from the countries where 1.234 is over a thousand.
        self._may_group_with_points = delimiter == ";"

    def read(self, cell: str) -> Decimal:
        """Parses one cell. The message of a `ValueError` is worded to follow the field's name."""
        if cell.isascii() and cell.isdigit():
            return Decimal(cell)
        if self._mark and (number := _reading(cell, self._mark)) is not None:
            return number
        readings = {mark: number for mark in Mark if (number := _reading(cell, mark)) is not None}
        if not readings:
            raise ValueError(f"is not a finite number (found {shown(cell)})")
        if self._mark:
            raise ValueError(f"{shown(cell)} does not go with a decimal {self._mark}, and {self._because}")
        if len(readings) == len(Mark):
            if readings[Mark.POINT] == readings[Mark.COMMA]:
                return readings[Mark.POINT]
            if "," in cell or self._may_group_with_points:
                meanings = " or ".join(map(str, readings.values()))
                raise ValueError(f"{shown(cell)} could be {meanings}: give --decimal point or --decimal comma")
        self._mark = next(iter(readings))
        self._because = f"the file has {shown(cell)} above"
        return readings[self._mark]


def _reading(cell: str, mark: Mark) -> Decimal | None:
    spelling, plain = _SPELLINGS[mark]
    return Decimal(cell.translate(plain)) if spelling.fullmatch(cell) else None


class _Header(NamedTuple):
    line: int
    delimiter: str
    cells: list[str]

    @property
    def names(self) -> list[str]:
        return [_normalised(cell) for cell in self.cells]

    @property
    def lacking(self) -> list[str]:
        names = self.names
        return [field for field in _FIELDS if _normalised(field) not in names]


def csv_signals(lines: Iterator[str], name: str, first_line: int, mark: Mark | None) -> Iterator[tuple[int, Signal]]:
    """Yields each signal with its line number."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.SIGNAL_LINE_BYTES))
    header = _header(lines, name, first_line)
    names = header.names
    for field in _FIELDS:
        if names.count(_normalised(field)) > 1:
            raise schema_fault(f"{name}: line {header.line} has the column {field} more than once")
    columns = [names.index(_normalised(field)) for field in _FIELDS]
    width = max(index for index, cell in enumerate(names) if cell) + 1
    numbers = NumberReader(mark, header.delimiter)
    rows = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    line = header.line + 1
    try:
        for row in rows:
            # Extra empty cells are harmless, unless the last column is one that we do not read and it holds text.
            # An unquoted comma may then have shifted the row by one cell.
            may_have_shifted = len(row) > len(names) and width - 1 not in columns
            if len(row) > width and any(cell.strip() for cell in row[width - may_have_shifted :]):
                cause = f"a cell that holds {shown(header.delimiter)} needs quotes"
                raise schema_fault(f"{name}: line {line} has more cells than the header: {cause}")
            try:
                yield line, _signal([row[index].strip() if index < len(row) else "" for index in columns], numbers)
            except ValueError as error:
                # Empty rows, and the header again where files were joined, hold no data.
                if any(cell.strip() for cell in row) and list(map(_normalised, row)) != names:
                    raise schema_fault(f"{name}: line {line}.{error}") from None
            line = header.line + rows.line_num + 1
    except csv.Error as error:
        raise schema_fault(f"{name}: line {line} has a quote that is not closed, or is misplaced ({error})") from None


def _signal(cells: list[str], numbers: NumberReader) -> Signal:
    if not all(cells):
        raise ValueError(f"{_FIELDS[cells.index('')]} is missing")
    device_id, signal_class, value_cell, seq_cell = cells
    if "\n" in device_id or "\n" in signal_class:
        raise ValueError("device_id or signal_class runs over several lines: look for a stray quote")
    field = "value"
    try:
        value = float(numbers.read(value_cell))
        if not math.isfinite(value):
            raise ValueError(f"is not a finite number (found {shown(value_cell)})")
        field = "device_seq"
        device_seq = numbers.read(seq_cell)
        if "e" in seq_cell or "E" in seq_cell:
            raise ValueError(f"{shown(seq_cell)} may have lost digits: format the column as a whole number")
        if not 0 <= device_seq <= LARGEST_SEQ or device_seq != int(device_seq):
            raise ValueError(f"is not a whole number from 0 to {LARGEST_SEQ} (found {shown(seq_cell)})")
    except ValueError as error:
        raise ValueError(f"{field} {error}") from None
    return Signal(device_id, signal_class, value, int(device_seq))


def _header(lines: Iterator[str], name: str, first_line: int) -> _Header:
    """Reads lines up to and including the header. A line above it is skipped only if it is too short to be a signal."""
    seen: list[_Header] = []
    for number, line in enumerate(lines, first_line):
        splits = [
            _Header(number, each, next(csv.reader([line], delimiter=each, skipinitialspace=True)))
            for each in _DELIMITERS
        ]
        seen.append(min(splits, key=lambda split: len(split.lacking)))
        if not seen[-1].lacking:
            for title in seen[:-1]:
                if sum(bool(cell.strip()) for cell in title.cells) >= len(_FIELDS):
                    raise schema_fault(f"{name}: line {title.line} looks like data, but the header is on line {number}")
            return seen[-1]
        if line.lstrip().startswith("{"):
            raise schema_fault(f"{name}: line {first_line} is not JSON: remove the text above line {number}")
        if len(seen) > _TITLE_LINES:
            break
    closest = min(seen, key=lambda split: len(split.lacking))
    if len(closest.lacking) < len(_FIELDS):
        raise schema_fault(f"{name}: the header on line {closest.line} has no column {' or '.join(closest.lacking)}")
    raise schema_fault(f"{name} is neither JSON Lines nor CSV with a header of {', '.join(_FIELDS)}")


def _normalised(name: str) -> str:
    """Normalises a column's name, so that `Device ID` and `deviceId` both match `device_id`."""
    return _NOT_IN_A_NAME.sub("", name).casefold()
