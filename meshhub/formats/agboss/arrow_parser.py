"""Reads records with `pyarrow.json` where the C scanner was not built. Each call is costly, so lines are batched."""

import itertools
import threading

import pyarrow as pa

from meshhub.common import limits
from meshhub.formats.agboss import arrow_json
from meshhub.formats.agboss.flatten import Flattener
from meshhub.scanner.line_format import VALUES, Chunk, Counts, Line, Refuse, Tables
from meshhub.scanner.lines import lines_of
from meshhub.scanner.shapes import MASKED

# How many levels of children and of error causes are parsed. Every level slows every line, so the usual depth is
# small, and the few deeper records are parsed a second time.
_USUAL_DEPTH, _GREAT_DEPTH = (3, 2), (10, 12)
_LINES_AT_ONCE = 16_384
_FEW_LINES = 48  # The line-by-line parser reads this many in the time that Arrow takes to start.
_SPLIT_WAYS = 8
_LONG_LINE = 10**6  # in bytes; Arrow refuses a longer one, and with it the lines around it
_OPEN, _CLOSE = b"{}"
_PLACES = ("piece", "line", "byte_offset", "byte_length", "start")  # in the order of a `Line`'s fields

_of_this_thread = threading.local()


class ArrowParser:
    def __init__(self, counts: Counts, refuse: Refuse) -> None:
        self._counts = counts
        self._refuse = refuse
        self._flattener = Flattener()
        # The block's bytes. The buffer is reused for the thread's next block, since allocating costs more than filling.
        self._content: bytearray = _of_this_thread.__dict__.pop("content", None) or bytearray()
        self._lines: list[Line] = []

    def feed(self, chunk: Chunk) -> None:
        end = chunk.position + chunk.size
        self._content += bytes(max(0, end + 1 - len(self._content)))
        with memoryview(self._content) as content:
            content[chunk.position : end] = memoryview(chunk.buffer)[: chunk.size]
            content[end] = ord("\n")
        for line in lines_of(chunk, self._counts):
            self._lines.append(line)
            if len(self._lines) == _LINES_AT_ONCE:
                self._read_gathered()

    def finish(self) -> list[Tables]:
        self._read_gathered()
        for piece, count in self._flattener.masked_times.items():
            self._counts[piece][MASKED] += count
        if len(self._content) < limits.LINE_BYTES // 2:
            _of_this_thread.content = self._content
        return [self._flattener.tables()]

    def _read_gathered(self) -> None:
        content = self._content
        plain: list[Line] = []
        left: list[Line] = []
        for line in self._lines:
            start, length = line.position, line.length
            is_plain = content[start] == _OPEN and content[start + length - 1] == _CLOSE and length < _LONG_LINE
            (plain if is_plain else left).append(line)
        self._lines = []
        for line in sorted(left + self._read(plain, _USUAL_DEPTH)):
            self._refuse(line, content[line.position : line.position + line.length])

    def _read(self, lines: list[Line], depth: tuple[int, int]) -> list[Line]:
        """Keeps the lines that parse cleanly, and returns the others for the line-by-line parser."""
        if not lines:
            return []
        records = arrow_json.parse_lines(self._bytes_of(lines), len(lines), arrow_json.record_type(*depth))
        if records is None:
            if len(lines) <= _FEW_LINES * 2:
                return lines
            size = -(-len(lines) // _SPLIT_WAYS)
            shares = (lines[start : start + size] for start in range(0, len(lines), size))
            return [line for share in shares for line in self._read(share, depth)]
        doubtful = arrow_json.doubtful_rows(records)
        if not doubtful:
            self._keep(records, lines)
            return []
        sound = [row for row in range(len(lines)) if row not in doubtful]
        if sound:
            self._keep(arrow_json.without(records, sorted(doubtful)), [lines[row] for row in sound])
        left = [lines[row] for row in sorted(doubtful)]
        return self._read(left, _GREAT_DEPTH) if depth == _USUAL_DEPTH and len(left) > _FEW_LINES else left

    def _bytes_of(self, lines: list[Line]) -> bytes | memoryview:
        """The lines' bytes, ending in a newline. Without it Arrow would parse the last line as a second chunk."""
        content = memoryview(self._content)
        whole = content[lines[0].position : self._content.index(b"\n", lines[-1].position + lines[-1].length) + 1]
        # Lines that follow one another need no copy.
        gaps = (content[one.position + one.length : other.position] for one, other in itertools.pairwise(lines))
        if all(len(gap) < 4 and bytes(gap) in (b"\n", b"\r\n", b"\n\n", b"\r\n\n") for gap in gaps):
            return whole
        return b"\n".join([*(content[line.position : line.position + line.length] for line in lines), b""])

    def _keep(self, records: pa.StructArray, lines: list[Line]) -> None:
        columns = zip(_PLACES, zip(*lines, strict=True), strict=False)
        self._flattener.add(records, {name: pa.array(values, pa.int64()) for name, values in columns})
        for line in lines:
            self._counts[line.piece][VALUES] += 1
