"""Parses one block of whole lines into flat tables, and writes them as Parquet.

`make_part` is the job that a thread or a Dask worker runs. The lines go to the parser in chunks that are small enough
to stay in the processor's cache.
"""

import contextlib
import io
import threading
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from meshhub.common import limits
from meshhub.common.config import Config
from meshhub.common.errors import reason_of
from meshhub.formats.agboss.record_lines import LINE_TOO_LONG, RECORDS
from meshhub.formats.registry import BY_KIND
from meshhub.ingest.batch import LineFault, OnFault, Part, PieceOutcome, part_file
from meshhub.ingest.blocks import Piece
from meshhub.ingest.streams import BLANK_UTF16, open_bytes
from meshhub.model.tables import REPETITIVE, TABLES, TIME, WHOLE, start_column
from meshhub.scanner.choice import chosen_parser
from meshhub.scanner.line_format import LINES, PADDING, VALUES, Chunk, Line, LineFormat, Tables
from meshhub.scanner.parsing import Parsing
from meshhub.scanner.shapes import MASKED, MISTYPED, ShapeError

_PAGE_ROWS = 65_536  # Smaller pages only take longer to write.
# A part has several row groups, so that a shard which needs only some of its rows can skip the rest.
_ROW_GROUPS, _LEAST_GROUP_ROWS = 6, 2000

CHUNK_BYTES = limits.MIB // 2
_SEARCH_BYTES = 64 * 1024

_of_this_thread = threading.local()


def make_part(pieces: Sequence[Piece], on_fault: OnFault, config: Config, folder: Path | None, number: int) -> Part:
    """Parses a block and writes its tables into `folder`. They stay in memory if there is none, or writing fails."""
    tables, findings = read_block(pieces, on_fault, config)
    part = Part(
        [piece.source.stamp for piece in pieces], findings, rows={name: len(each) for name, each in tables.items()}
    )
    try:
        part.checksums = write_tables(tables, folder, number) if folder else {}
    except OSError:
        folder = None
    part.tables = {} if folder else tables
    return part


def write_tables(tables: Mapping[str, pa.Table], folder: Path, number: int) -> dict[str, int]:
    """Writes each table as a Parquet file, and returns the files' checksums."""
    checksums = {}
    for name, table in tables.items():
        sink = pa.BufferOutputStream()
        # There is no compression, since what these encodings leave is mostly ids and hashes, which do not shrink.
        deltas = {column: "DELTA_BINARY_PACKED" for column, kind in TABLES[name].items() if kind.type in (WHOLE, TIME)}
        pq.write_table(
            table,
            sink,
            compression="none",
            use_dictionary=REPETITIVE,
            column_encoding=deltas,
            write_statistics=[start_column(name)],
            row_group_size=max(_LEAST_GROUP_ROWS, len(table) // _ROW_GROUPS + 1),
            store_schema=False,
            write_batch_size=_PAGE_ROWS,
            max_rows_per_page=_PAGE_ROWS,
        )
        content = sink.getvalue()
        checksums[name] = zlib.crc32(content)
        Path(part_file(folder, number, name)).write_bytes(content)
    return checksums


def release_arrow_memory() -> None:
    """Returns the memory that Arrow kept after parsing to the system, since DuckDB has its own allocator."""
    pa.default_memory_pool().release_unused()


class _StoppedError(Exception):
    """Raised at a bad line to stop parsing the block."""


def read_block(pieces: Sequence[Piece], on_fault: OnFault, config: Config) -> tuple[Tables, list[PieceOutcome]]:
    """Returns the block's tables and the findings of each piece. There are no tables if it stopped at a bad line."""
    reader = _BlockReader(pieces, on_fault)
    tables: Tables = {}
    with contextlib.suppress(_StoppedError):
        tables = reader.read(line_format_of(pieces[0].layout.kind, config))
    return tables, reader.findings()


class _BlockReader:
    def __init__(self, pieces: Sequence[Piece], on_fault: OnFault) -> None:
        self._pieces = pieces
        self._on_fault = on_fault
        self._findings = [PieceOutcome(kind=piece.layout.kind) for piece in pieces]
        self._counts: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self._position = 0

    def read(self, line_format: LineFormat) -> Tables:
        """Parses all the pieces, which must be of this one format."""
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
            self._position += 1  # This leaves room for a last newline, which the piece may lack.
        tables = parsing.finish()
        for number in overlong:
            self._counts[number][LINES] += 1
            self._note(Line(number, self._counts[number][LINES], 0, 0, 0, False), LINE_TOO_LONG)
        return tables

    def findings(self) -> list[PieceOutcome]:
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


def line_format_of(kind: str, config: Config) -> LineFormat:
    return RECORDS if kind == RECORDS.kind else BY_KIND[kind].line_format(config)


class OverlongLineError(Exception):
    """The piece's last line is longer than the limit. No other line can be, since blocks are smaller than that."""


def chunks_of(piece: Piece) -> Iterator[tuple[bytearray, int, int]]:
    """Yields a buffer, the number of bytes of whole lines at its start, and their offset in the file.

    The buffer is reused for the next chunk. A file that is one document is one chunk.
    """
    if piece.content is not None:
        yield from _chunks(io.BytesIO(piece.content), piece, piece.start, piece.start + len(piece.content))
        return
    with open_bytes(piece.source, piece.end) as stream:
        start = _line_start(stream, piece.start, piece.end) if piece.start else 0
        if start < piece.end:
            # What was appended after the file was found is left out; the change is noticed afterwards.
            end = _line_start(stream, piece.end, min(piece.source.size, piece.end + limits.LINE_BYTES + 1))
            stream.seek(start)
            yield from _chunks(stream, piece, start, end)


def _chunks(stream: io.BufferedIOBase, piece: Piece, offset: int, end: int) -> Iterator[tuple[bytearray, int, int]]:
    if not hasattr(_of_this_thread, "buffer"):
        _of_this_thread.buffer = bytearray(CHUNK_BYTES + PADDING)
    is_document = piece.layout.is_document
    buffer = bytearray(end - offset + PADDING) if is_document else _of_this_thread.buffer
    held = 0  # The bytes of an unfinished line that are left over from the previous chunk.
    while offset < end:
        if held == len(buffer) - PADDING:
            longer = bytearray(min(held * 4, end - offset) + PADDING)
            longer[:held] = memoryview(buffer)[:held]
            buffer = longer
        added = stream.readinto(memoryview(buffer)[held : min(len(buffer) - PADDING, end - offset)])
        filled = held + added
        is_last = not added or offset + filled == end
        size = filled if is_last else 0 if is_document else buffer.rfind(b"\n", held, filled) + 1
        if size == piece.source.size and not offset and BLANK_UTF16.fullmatch(buffer, 0, size):
            return
        if size > limits.LINE_BYTES and not is_document:
            last_line = buffer.rfind(b"\n", 0, size - 1) + 1
            if size - last_line - buffer.endswith(b"\n", 0, size) > limits.LINE_BYTES:
                yield buffer, last_line, offset
                raise OverlongLineError
        if size:
            yield buffer, size, offset
            buffer[: filled - size] = buffer[size:filled]
        if is_last:
            return
        held, offset = filled - size, offset + size


def _line_start(stream: io.BufferedReader, position: int, stop: int) -> int:
    """The offset of the first line that starts at or after `position`, or `stop` if none starts before that."""
    stream.seek(position - 1)
    while position < stop and (chunk := stream.read(_SEARCH_BYTES)):
        with contextlib.suppress(ValueError):
            return min(position + chunk.index(b"\n"), stop)
        position += len(chunk)
    return stop
