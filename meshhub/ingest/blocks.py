"""Cuts exports into blocks of whole lines: a large file into several, and small files together into one."""

import contextlib
from collections.abc import Iterator
from io import BufferedReader
from typing import NamedTuple

from meshhub.common import limits
from meshhub.ingest.discovery import Source
from meshhub.ingest.streams import BLANK_UTF16, codec_of, open_bytes

BLOCK_BYTES = 30 * limits.MIB  # larger ones parse no quicker; smaller ones pay more for each start and each part
_SEARCH_BYTES = 64 * 1024


class Text(NamedTuple):
    """Whole lines in a buffer, which begin at `offset` in their file. If `is_overlong`, one past the limit follows."""

    start: int
    end: int
    offset: int
    is_overlong: bool = False


class Piece(NamedTuple):
    """The lines of a file that begin from byte `start` to before `end`.

    A compressed file cannot be entered in the middle, so its pieces carry their `content`.
    """

    source: Source
    start: int
    end: int
    content: bytes | None = None

    @property
    def size(self) -> int:
        return self.end - self.start

    @property
    def stops_inside_a_line(self) -> bool:
        """Whether its `content` was cut short at the limit on lines."""
        return self.size > limits.LINE_BYTES and (self.content or b"\n").find(b"\n", -limits.LINE_BYTES - 1) < 0


def pieces_of(source: Source, block_bytes: int) -> Iterator[Piece]:
    """At least one. Raises `OSError` for a compressed file that is damaged."""
    if codec_of(source):
        yield from _streamed_pieces(source, block_bytes)
        return
    count = max(1, -(-source.size // block_bytes))
    for number in range(count):
        yield Piece(source, source.size * number // count, source.size * (number + 1) // count)


def read_piece(piece: Piece, buffer: bytearray, at: int) -> Text:
    """Puts the piece's lines into the buffer from `at` on, and makes it longer if need be."""
    if piece.content is not None:
        buffer[at : at + len(piece.content)] = piece.content
        return _within_limit(buffer, at, at + len(piece.content), piece.start)
    with open_bytes(piece.source) as stream:
        start = _line_start(stream, piece.start, piece.end) if piece.start else 0
        if start >= piece.end:
            return Text(at, at, start)
        # What was appended after the file was found is left out; the change is noticed afterwards.
        end = _line_start(stream, piece.end, min(piece.source.size, piece.end + limits.LINE_BYTES + 1))
        buffer += bytes(max(0, at + end - start - len(buffer)))
        stream.seek(start)
        with memoryview(buffer)[at : at + end - start] as room:
            size = stream.readinto(room)
    is_blank = size == piece.source.size and BLANK_UTF16.fullmatch(buffer, at, at + size)
    return Text(at, at, 0) if is_blank else _within_limit(buffer, at, at + size, start)


def _line_start(stream: BufferedReader, position: int, stop: int) -> int:
    """The first start of a line from `position` on, or `stop` if there is none before it."""
    stream.seek(position - 1)
    while position < stop and (chunk := stream.read(_SEARCH_BYTES)):
        with contextlib.suppress(ValueError):
            return min(position + chunk.index(b"\n"), stop)
        position += len(chunk)
    return stop


def _within_limit(buffer: bytearray, start: int, end: int, offset: int) -> Text:
    """Blocks are smaller than the limit, so only the last line can be past it."""
    last_line = max(start, buffer.rfind(b"\n", start, max(start, end - 1)) + 1)
    if end - last_line - buffer.endswith(b"\n", start, end) > limits.LINE_BYTES:
        return Text(start, last_line, offset, is_overlong=True)
    return Text(start, end, offset)


def _streamed_pieces(source: Source, block_bytes: int) -> Iterator[Piece]:
    with open_bytes(source) as stream:
        offset = 0
        while True:
            content = stream.read(block_bytes) + stream.readline(limits.LINE_BYTES + 1)
            if not content and offset:
                return
            yield Piece(source, offset, offset + len(content), content)
            offset += len(content)
            if not content:
                return
            while content and not content.endswith(b"\n"):  # the rest of a line that is past the limit
                content = stream.readline(block_bytes)
                offset += len(content)
