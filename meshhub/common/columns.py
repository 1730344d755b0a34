"""Lines up cells in columns. Every table that meshhub draws as text is drawn here."""

import shutil
import sys
from collections.abc import Collection, Iterator, Sequence

_GAP = "  "
_LONGEST_WORD = 40  # Words up to this length are never split, so that ids and times can be copied.


def terminal_width() -> int | None:
    """The columns of the terminal on stdout, or `None` for a pipe or a file."""
    return shutil.get_terminal_size().columns if sys.stdout and sys.stdout.isatty() else None


def cell_width(text: str) -> int:
    """How many columns of a terminal the text takes."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


class Columns:
    """Lays out one table. `rows` of printable text set the widths, and `right` lists the right-aligned columns.

    With a `width`, the widest columns wrap to fit it. If the table is still too wide, each row becomes a list of names
    and values. Without a `width`, a cell longer than `most_padding` overflows its column and does not widen other rows.
    """

    def __init__(
        self,
        header: Sequence[str],
        rows: Sequence[Sequence[str]],
        right: Collection[int],
        width: int | None,
        most_padding: int = sys.maxsize,
    ) -> None:
        self._header, self._right, self._width = header, right, width
        columns = list(zip(header, *rows, strict=True))
        most = most_padding if width is None else sys.maxsize
        self._widths = [
            max(cell_width(name), min(most, max(map(cell_width, cells), default=0))) for name, *cells in columns
        ]
        self._is_listed = False
        if width is not None and sum(self._widths) > (room := width - len(_GAP) * (len(header) - 1)):
            least = [self._narrowest(number, cells) for number, cells in enumerate(columns)]
            self._is_listed = sum(least) > room
            for cap in range(room, 0, -1):
                self._widths = [max(low, min(own, cap)) for low, own in zip(least, self._widths, strict=True)]
                if sum(self._widths) <= room:
                    break

    def heading(self, *, ruled: bool = False) -> list[str]:
        """The lines above the rows."""
        if self._is_listed:
            return []
        return [*self.lines(self._header), *(self.lines(["-" * width for width in self._widths]) if ruled else ())]

    def lines(self, row: Sequence[str]) -> Iterator[str]:
        """Yields the lines of one row. Without a width that is always one line."""
        if self._width is None:
            yield self._line(row)
        elif self._is_listed:
            for name, cell in zip(self._header, row, strict=True):
                first, *rest = _wrapped(f"{name}: {cell}", self._width - len(_GAP))
                yield from (first, *(_GAP + line for line in rest))
            yield ""
        else:
            cells = [_wrapped(cell, width) for cell, width in zip(row, self._widths, strict=True)]
            for number in range(max(map(len, cells))):
                yield self._line([each[number] if number < len(each) else "" for each in cells])

    def _line(self, cells: Sequence[str]) -> str:
        padded = (
            gap + cell if number in self._right else cell + gap
            for number, (cell, width) in enumerate(zip(cells, self._widths, strict=True))
            for gap in [" " * (width - cell_width(cell))]
        )
        return _GAP.join(padded).rstrip()

    def _narrowest(self, number: int, cells: Sequence[str]) -> int:
        name, *values = cells
        unbroken = [*name.split(), *(values if number in self._right else " ".join(values).split())]
        return min(_LONGEST_WORD, max(map(cell_width, unbroken), default=0))


def _wrapped(text: str, width: int) -> list[str]:
    if cell_width(text) <= width:
        return [text]
    from rich.console import Console
    from rich.text import Text

    return [line.plain.rstrip() for line in Text(text).wrap(Console(), max(width, 2), overflow="fold")]
