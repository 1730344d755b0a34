"""Numbers as spreadsheets write them. A file has one decimal mark, and an ambiguous number is refused."""

import re
from decimal import Decimal
from enum import StrEnum

from meshhub.signals.events import shown


class Mark(StrEnum):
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
