"""The unit of work: one block of whole lines in, flat tables out. Threads, the cache and a cluster all map this."""

import contextlib
from collections import Counter, defaultdict
from collections.abc import Sequence

from meshhub.common.config import Config
from meshhub.common.errors import reason_of
from meshhub.formats.agboss.record_lines import LINE_TOO_LONG
from meshhub.ingest.blocks import Piece
from meshhub.ingest.chunks import OverlongLineError, chunks_of
from meshhub.ingest.findings import Findings, LineFault, OnFault
from meshhub.ingest.line_formats import line_format_of
from meshhub.scanner.choice import chosen_parser
from meshhub.scanner.line_format import LINES, VALUES, Chunk, Line, LineFormat, Tables
from meshhub.scanner.parsing import Parsing
from meshhub.scanner.shapes import MASKED, MISTYPED, ShapeError


class _StoppedError(Exception):
    """A bad line ends the block."""


def read_block(pieces: Sequence[Piece], on_fault: OnFault, config: Config) -> tuple[Tables, list[Findings]]:
    """The block's tables, and what was found in each piece. Told to stop at a bad line, it gives no tables then."""
    reader = _BlockReader(pieces, on_fault)
    tables: Tables = {}
    with contextlib.suppress(_StoppedError):
        tables = reader.read(line_format_of(pieces[0].layout.kind, config))
    return tables, reader.findings()


class _BlockReader:
    def __init__(self, pieces: Sequence[Piece], on_fault: OnFault) -> None:
        self._pieces = pieces
        self._on_fault = on_fault
        self._findings = [Findings(kind=piece.layout.kind) for piece in pieces]
        self._counts: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self._position = 0

    def read(self, line_format: LineFormat) -> Tables:
        """The pieces are all of one format."""
        parsing = Parsing(line_format, chosen_parser(), self._counts, self._note)
        overlong = []
        for number, piece in enumerate(self._pieces):
            try:
                for buffer, size, offset in chunks_of(piece):
                    if piece.source.taken:
                        self._findings[number].add_bytes(offset, memoryview(buffer)[:size])
                    parsing.feed(Chunk(buffer, size, number, offset, self._position, piece.layout.is_document))
                    self._position += size
            except OSError as error:
                self._findings[number].unreadable = reason_of(error)
            except OverlongLineError:
                overlong.append(number)
            self._position += 1  # room for a last newline that the piece may lack
        tables = parsing.finish()
        for number in overlong:
            self._counts[number][LINES] += 1
            self._note(Line(number, self._counts[number][LINES], 0, 0, 0, False), LINE_TOO_LONG)
        return tables

    def findings(self) -> list[Findings]:
        for number, found in enumerate(self._findings):
            counts = dict(+self._counts[number])
            found.lines, found.records = counts.pop(LINES, 0), counts.pop(VALUES, 0)
            found.masked_times, found.mistyped = counts.pop(MASKED, 0), counts.pop(MISTYPED, 0)
            found.others = counts
        return self._findings

    def _note(self, line: Line, error: ShapeError) -> None:
        found = self._findings[line.piece]
        found.bad_lines += 1
        if self._on_fault == "list" or not found.faults:
            number = 0 if self._pieces[line.piece].layout.is_document else line.number
            found.faults.append(LineFault(number, error.code, str(error)))
        if self._on_fault == "stop":
            raise _StoppedError
