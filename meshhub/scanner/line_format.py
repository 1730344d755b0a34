"""What a format of JSON Lines declares, so that every parser can read it, and what the parsers have in common."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from meshhub.model.tables import Column
from meshhub.scanner.shapes import Shape

if TYPE_CHECKING:
    import pyarrow as pa

Tables = dict[str, "pa.Table"]
PADDING = 64  # bytes that a buffer must have after its text, since the scanner loads many at once
LINES, VALUES = "lines", "values"  # counted for each piece, beside `MASKED` and `MISTYPED`


class Chunk(NamedTuple):
    """Whole lines, or one whole document, in `buffer[:size]`.

    They begin at byte `offset` of their file, and at byte `position` of their block. A line's nodes are numbered
    from its position on, so that the numbers do not depend on which parser read which line.
    """

    buffer: bytearray
    size: int
    piece: int
    offset: int
    position: int
    is_document: bool = False


class Line(NamedTuple):
    """A line that is not blank, or a document. It `is_unended` if the file stops before its newline."""

    piece: int
    number: int  # from 1, within its piece
    offset: int
    length: int
    position: int
    is_unended: bool


Refuse = Callable[[Line, bytearray], None]  # hands a line and its bytes to the careful parser
Counts = Mapping[int, Counter[str]]  # by piece


class Parser(Protocol):
    """It never judges a line: what it does not take, it passes to its `Refuse`, in the order of the lines."""

    def feed(self, chunk: Chunk) -> None: ...

    def finish(self) -> list[Tables]: ...


class RowLimit(NamedTuple):
    """Bounds the memory of a line, since a row takes as much for `{}` as for a full object.

    A line may have `free` rows and one more for every `bytes_each` of its bytes, up to `most`. Listed pairs do not
    count. `things` is what a message calls the rows.
    """

    things: str
    free: int
    bytes_each: int
    most: int


@dataclass(frozen=True, eq=False)
class LineFormat:
    """`shape` leads every parser. Its `Rows` name the `tables`, which must also be in `model.tables.TABLES`.

    `load` gives the JSON value of a line and whether it is unended, or raises a `ShapeError`. It may word better
    messages than the shape's, but must not refuse a line that fits the shape. `fallback` makes the parser to use
    without the scanner; with none, each line is then read carefully. `finish` may change a block's tables before
    they are kept, and then `TABLES` declares what it gives. It may also set and add counts.
    """

    kind: str
    shape: Shape
    tables: Mapping[str, Mapping[str, Column]]
    load: Callable[[bytearray, bool], Any]
    fallback: Callable[[Counts, Refuse], Parser] | None = None
    finish: Callable[[Tables, Counts], Tables] | None = None
    dictionaries: Collection[str] = ()  # text columns that the scanner gives as dictionaries
    row_limit: RowLimit | None = None
