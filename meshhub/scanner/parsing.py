"""Parses text into flat tables. A fast parser takes the lines that it can, and the careful one takes the rest."""

from collections.abc import Callable

import pyarrow as pa

from meshhub.scanner.careful import CarefulParser
from meshhub.scanner.choice import ARROW, SCANNER
from meshhub.scanner.line_format import Chunk, Counts, Line, LineFormat, Parser, Tables
from meshhub.scanner.lines import PassThroughParser
from meshhub.scanner.shapes import ShapeError


class Parsing:
    """Parses one block with the `parser` that `choice` named. `on_fault` gets each bad line in order, and may raise."""

    def __init__(
        self, line_format: LineFormat, parser: str, counts: Counts, on_fault: Callable[[Line, ShapeError], None]
    ) -> None:
        self._format = line_format
        self._counts = counts
        self._on_fault = on_fault
        self._careful = CarefulParser(line_format, counts, line_format.dictionaries if parser == SCANNER else ())
        self._fast: Parser
        if parser == SCANNER:
            from meshhub.scanner.compiled import ScannerParser  # Imported here, since it may not have been built.

            self._fast = ScannerParser(line_format, counts, self._read_carefully)
        elif parser == ARROW and line_format.fallback:
            self._fast = line_format.fallback(counts, self._read_carefully)
        else:
            self._fast = PassThroughParser(counts, self._read_carefully)

    def feed(self, chunk: Chunk) -> None:
        """Parses a chunk. The caller may reuse its buffer afterwards."""
        self._fast.feed(chunk)

    def finish(self) -> Tables:
        """Returns the tables that have any rows."""
        shares = [*self._fast.finish(), self._careful.finish()]
        del self._fast  # This breaks a reference cycle, so that its large buffers are freed at once.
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
