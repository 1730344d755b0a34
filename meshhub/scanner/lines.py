"""Splits text into lines in Python, for the parsers that stand in for the scanner."""

import codecs
from collections.abc import Iterator

from meshhub.scanner.line_format import LINES, Chunk, Counts, Line, Refuse, Tables

_OPEN, _CR = b"{\r"


def lines_of(chunk: Chunk, counts: Counts, start: int = 0) -> Iterator[Line]:
    """Yields the non-blank lines from byte `start` on. Blank lines are still counted, to keep line numbers right."""
    content, size, piece, offset, position, is_document = chunk
    count = counts[piece]
    while start < size:
        newline = -1 if is_document else content.find(b"\n", start, size)
        if newline < 0:
            newline = size
        end = newline - (newline > start and content[newline - 1] == _CR)
        count[LINES] += 1
        if content[start] == _OPEN or content[start:end].removeprefix(codecs.BOM_UTF8).strip(b" \t\r\n"):
            yield Line(piece, count[LINES], offset + start, end - start, position + start, end == size)
        start = newline + 1


class PassThroughParser:
    """Stands in when there is no fast parser, and passes every line to the careful one."""

    def __init__(self, counts: Counts, refuse: Refuse) -> None:
        self._counts = counts
        self._refuse = refuse

    def feed(self, chunk: Chunk) -> None:
        for line in lines_of(chunk, self._counts):
            start = line.offset - chunk.offset
            self._refuse(line, chunk.buffer[start : start + line.length])

    def finish(self) -> list[Tables]:
        return []
