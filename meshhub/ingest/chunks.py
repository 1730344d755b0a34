"""Reads a piece's lines in chunks that are small enough to stay in the processor's cache while they are parsed."""

import contextlib
import io
import threading
from collections.abc import Iterator

from meshhub.common import limits
from meshhub.ingest.blocks import Piece
from meshhub.ingest.streams import BLANK_UTF16, open_bytes
from meshhub.scanner.line_format import PADDING

CHUNK_BYTES = limits.MIB // 2
_SEARCH_BYTES = 64 * 1024

_of_this_thread = threading.local()


class OverlongLineError(Exception):
    """The piece's last line is past the limit. Blocks are smaller than the limit, so no other can be."""


def chunks_of(piece: Piece) -> Iterator[tuple[bytearray, int, int]]:
    """A buffer, how many bytes of whole lines it begins with, and their offset in the file. A document is one chunk."""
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
    held = 0  # the start of a line, left over from the chunk before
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
    """The first start of a line from `position` on, or `stop` if there is none before it."""
    stream.seek(position - 1)
    while position < stop and (chunk := stream.read(_SEARCH_BYTES)):
        with contextlib.suppress(ValueError):
            return min(position + chunk.index(b"\n"), stop)
        position += len(chunk)
    return stop
