"""The unit of work: one block of whole lines in, flat tables out. Threads, the cache and a cluster all map this."""

import codecs
import itertools
import threading
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from meshhub.common import limits
from meshhub.common.errors import reason_of
from meshhub.formats.agboss import arrow_json
from meshhub.formats.agboss.flatten import Flattener
from meshhub.formats.agboss.record_lines import LINE_TOO_LONG, parse_record
from meshhub.ingest.blocks import Piece, Text, read_piece
from meshhub.ingest.findings import Findings, LineFault, OnFault
from meshhub.scanner.shapes import ShapeError

# Levels of children and of causes. Every level slows every line, so the few deeper records are parsed again.
_USUAL_DEPTH, _GREAT_DEPTH = (3, 4), (10, 12)
_LINES_AT_ONCE = 16_384
_FEW_LINES = 48  # the careful parser reads these in the time that the fast one takes to start
_SPLIT_WAYS = 8
_LONG_LINE = 10**6  # in bytes; the fast parser refuses a longer one, and with it the lines around it
_OPEN, _CLOSE, _CR = b"{}\r"

_of_this_thread = threading.local()


class _Line(NamedTuple):
    """`start` and `end` are places in the block. A plain line begins with `{`, ends with `}`, and is not long."""

    piece: int
    number: int
    offset: int
    length: int
    start: int
    is_plain: bool


def read_block(pieces: Sequence[Piece], on_fault: OnFault) -> tuple[dict[str, pa.Table], list[Findings]]:
    # The buffer serves block after block, since fresh memory costs more than the read that fills it.
    buffer = _of_this_thread.__dict__.pop("buffer", None) or bytearray()
    outcome = _BlockReader(pieces, on_fault, buffer).read()
    if len(buffer) < limits.LINE_BYTES // 2:
        _of_this_thread.buffer = buffer
    return outcome


class _BlockReader:
    def __init__(self, pieces: Sequence[Piece], on_fault: OnFault, buffer: bytearray) -> None:
        self._on_fault = on_fault
        self._findings = [Findings() for _ in pieces]
        self._flattener = Flattener()
        self._content = buffer
        self._texts: list[Text] = []
        at = 0
        for piece, found in zip(pieces, self._findings, strict=True):
            try:
                text = read_piece(piece, buffer, at)
            except OSError as error:
                found.unreadable, text = reason_of(error), Text(at, at, 0)
            self._texts.append(text)
            buffer[text.end : (at := text.end + 1)] = b"\n"

    def read(self) -> tuple[dict[str, pa.Table], list[Findings]]:
        lines = self._lines()
        while some := list(itertools.islice(lines, _LINES_AT_ONCE)):
            left = self._read_quickly([line for line in some if line.is_plain], _USUAL_DEPTH)
            left += [line for line in some if not line.is_plain]
            self._read_carefully(sorted(left))
            if self._on_fault == "stop" and any(found.bad_lines for found in self._findings):
                return {}, self._findings
        for number, (text, found) in enumerate(zip(self._texts, self._findings, strict=True)):
            found.masked_times = self._flattener.masked_times[number]
            if text.is_overlong:
                found.lines += 1
                self._note(found, found.lines, LINE_TOO_LONG)
        return self._flattener.tables(), self._findings

    def _lines(self) -> Iterator[_Line]:
        """Those that are not blank."""
        content = self._content
        for piece, ((start, stop, offset, _), found) in enumerate(zip(self._texts, self._findings, strict=True)):
            number, shift = 0, offset - start
            while start < stop:
                newline = content.find(b"\n", start)  # every text has one after it
                end = newline - (newline > start and content[newline - 1] == _CR)
                number += 1
                is_plain = content[start] == _OPEN and content[end - 1] == _CLOSE and end - start < _LONG_LINE
                if is_plain or content[start:end].removeprefix(codecs.BOM_UTF8).strip(b" \t\r"):
                    yield _Line(piece, number, start + shift, end - start, start, is_plain)
                start = newline + 1
            found.lines = number

    def _read_quickly(self, lines: list[_Line], depth: tuple[int, int]) -> list[_Line]:
        """Gives the lines that are left for the careful parser."""
        if not lines:
            return []
        records = arrow_json.parse_lines(self._bytes_of(lines), len(lines), arrow_json.record_type(*depth))
        if records is None:
            if len(lines) <= _FEW_LINES * 2:
                return lines
            size = -(-len(lines) // _SPLIT_WAYS)
            shares = (lines[start : start + size] for start in range(0, len(lines), size))
            return [line for share in shares for line in self._read_quickly(share, depth)]
        doubtful = arrow_json.doubtful_rows(records)
        if not doubtful:
            self._keep(records, lines)
            return []
        sound = [row for row in range(len(lines)) if row not in doubtful]
        if sound:
            self._keep(arrow_json.without(records, sorted(doubtful)), [lines[row] for row in sound])
        left = [lines[row] for row in sorted(doubtful)]
        return self._read_quickly(left, _GREAT_DEPTH) if depth == _USUAL_DEPTH and len(left) > _FEW_LINES else left

    def _bytes_of(self, lines: list[_Line]) -> bytes | memoryview:
        """With a last newline, without which Arrow parses the last line apart and every column has to be joined."""
        content = memoryview(self._content)
        whole = content[lines[0].start : self._content.index(b"\n", lines[-1].start + lines[-1].length) + 1]
        # Lines that follow one another need no copy. What lies between them is too short to hold a record.
        gaps = (after.start - before.start - before.length for before, after in itertools.pairwise(lines))
        if max(gaps, default=0) <= len(b"\r\n\n"):
            return whole
        return b"\n".join([*(content[line.start : line.start + line.length] for line in lines), b""])

    def _read_carefully(self, lines: list[_Line]) -> None:
        records: list[dict[str, Any]] = []
        sound = []
        for line in lines:
            end = line.start + line.length
            is_unended = end == self._texts[line.piece].end
            try:
                records.append(parse_record(self._content[line.start : end], is_unended))
                sound.append(line)
            except ShapeError as error:
                self._note(self._findings[line.piece], line.number, error)
                if self._on_fault == "stop":
                    return
        if records:
            self._keep(arrow_json.from_checked(records), sound)

    def _keep(self, records: pa.StructArray, lines: list[_Line]) -> None:
        columns = zip(("piece", "line", "byte_offset", "byte_length"), zip(*lines, strict=True), strict=False)
        self._flattener.add(records, {name: pa.array(values, pa.int64()) for name, values in columns})
        for line in lines:
            self._findings[line.piece].records += 1

    def _note(self, found: Findings, line: int, error: ShapeError) -> None:
        found.bad_lines += 1
        if self._on_fault == "list" or not found.faults:
            found.faults.append(LineFault(line, error.code, str(error)))
