"""The description of a JSON Lines format that all parsers read, and the types that those parsers share.

A block is the text that one thread parses at a time. It is made of pieces, each of which comes from one file.
"""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from meshhub.model.tables import Column
from meshhub.scanner.shapes import Shape

if TYPE_CHECKING:
    import pyarrow as pa

Tables = dict[str, "pa.Table"]
PADDING = 64  # A buffer needs this many spare bytes after its text, since the scanner loads many bytes at once.
LINES, VALUES = "lines", "values"  # These are counted for each piece, as are `MASKED` and `MISTYPED`.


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
    """Where a non-blank line, or a whole document, lies. It `is_unended` if the file ends before its newline."""

    piece: int
    number: int  # Counted from 1 within its piece.
    offset: int
    length: int
    position: int
    is_unended: bool


Refuse = Callable[[Line, bytearray], None]  # Hands a line and its bytes to the careful parser.
Counts = Mapping[int, Counter[str]]  # The counts of each piece, by its number.


class Parser(Protocol):
    """A fast parser. It reports no errors: each line that it cannot take goes, in order, to its `Refuse` function."""

    def feed(self, chunk: Chunk) -> None: ...

    def finish(self) -> list[Tables]: ...


class RowLimit(NamedTuple):
    """Limits the rows of one line, to bound its memory: a row takes as much for `{}` as for a full object.

    A line may have `free` rows, plus one for every `bytes_each` of its bytes, but never more than `most`. The rows of a
    `Listing` do not count. `things` is what the error message calls the rows.
    """

    things: str
    free: int
    bytes_each: int
    most: int


@dataclass(frozen=True, eq=False)
class LineFormat:
    """Everything that the parsers need to know of one format.

    `shape` says which fields are read. Its `Rows` name the `tables`, which must also be in `model.tables.TABLES`.

    `load` takes a line and whether it is unended, and returns its JSON value or raises a `ShapeError`. It may give
    better messages than the shape's, but must not refuse a line that fits the shape.

    `fallback` makes the fast parser to use when the scanner was not built. Without one, the careful parser reads all.

    `finish` may change a block's tables and counts before they are kept. `TABLES` then declares the changed tables.
    """

    kind: str
    shape: Shape
    tables: Mapping[str, Mapping[str, Column]]
    load: Callable[[bytearray, bool], Any]
    fallback: Callable[[Counts, Refuse], Parser] | None = None
    finish: Callable[[Tables, Counts], Tables] | None = None
    dictionaries: Collection[str] = ()  # The text columns that the scanner dictionary-encodes.
    row_limit: RowLimit | None = None
