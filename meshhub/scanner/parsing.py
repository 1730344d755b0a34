"""Text of one format in, flat tables out: a fast parser takes what it can, and the careful one judges the rest."""

from collections.abc import Callable

import pyarrow as pa

from meshhub.scanner.careful import CarefulParser
from meshhub.scanner.choice import ARROW, SCANNER
from meshhub.scanner.line_format import Chunk, Counts, Line, LineFormat, Parser, Tables
from meshhub.scanner.lines import RefusingParser
from meshhub.scanner.shapes import ShapeError


class Parsing:
    """`parser` is a name from `choice`. `on_fault` is told of each bad line, in order, and may raise."""

    def __init__(
        self, line_format: LineFormat, parser: str, counts: Counts, on_fault: Callable[[Line, ShapeError], None]
    ) -> None:
        self._format = line_format
        self._counts = counts
        self._on_fault = on_fault
        self._careful = CarefulParser(line_format, counts, line_format.dictionaries if parser == SCANNER else ())
        self._fast: Parser
        if parser == SCANNER:
            from meshhub.scanner.compiled import ScannerParser  # late: it may not have been built

            self._fast = ScannerParser(line_format, counts, self._read_carefully)
        elif parser == ARROW and line_format.fallback:
            self._fast = line_format.fallback(counts, self._read_carefully)
        else:
            self._fast = RefusingParser(counts, self._read_carefully)

    def feed(self, chunk: Chunk) -> None:
        """The chunk's buffer is free again afterwards."""
        self._fast.feed(chunk)

    def finish(self) -> Tables:
        """The tables that have rows."""
        shares = [*self._fast.finish(), self._careful.finish()]
        del self._fast  # it refers back to this object, and its buffers should not wait for the garbage collector
        tables = {
            name: pa.concat_tables(each).unify_dictionaries()
            for name in self._format.tables
            if (each := [share[name] for share in shares if name in share])
        }
        return self._format.finish(tables, self._counts) if self._format.finish else tables

    def _read_carefully(self, line: Line, content: bytearray) -> None:
        try:
            self._careful.read(line, content)
        except ShapeError as error:
            self._on_fault(line, error)
