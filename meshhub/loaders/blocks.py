"""Cuts exports into blocks of whole lines: a large file into several, and small files together into one."""

import contextlib
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from meshhub import limits
from meshhub.loaders.discovery import Source
from meshhub.loaders.streams import BLANK_UTF16, codec_of, open_bytes

BLOCK_BYTES = 30 * limits.MIB  # larger ones parse no quicker; smaller ones pay more for each start and each part
_SEARCH_BYTES = 64 * 1024


class Text(NamedTuple):
    """Whole lines, which begin at `offset` in their file. With `is_overlong`, a line past the limit follows them."""

    content: bytes
    offset: int
    is_overlong: bool = False


class Piece(NamedTuple):
    """The lines of a file that begin from byte `start` to before `end`.

    A compressed file cannot be entered in the middle, so its pieces carry their `text`.
    """

    source: Source
    start: int
    end: int
    text: Text | None = None

    @property
    def size(self) -> int:
        return self.end - self.start


def pieces_of(source: Source, block_bytes: int) -> Iterator[Piece]:
    """At least one. Raises `OSError` for a compressed file that is damaged."""
    if codec_of(source):
        yield from _streamed_pieces(source, block_bytes)
        return
    count = max(1, -(-source.size // block_bytes))
    for number in range(count):
        yield Piece(source, source.size * number // count, source.size * (number + 1) // count)


def text_of(piece: Piece) -> Text:
    if piece.text is not None:
        return piece.text
    with open_bytes(piece.source) as stream:
        start = _line_start(stream, piece.start, piece.end) if piece.start else 0
        if start >= piece.end:
            return Text(b"", start)
        # What was appended after the file was found is left out; the change is noticed afterwards.
        end = _line_start(stream, piece.end, min(piece.source.size, piece.end + limits.LINE_BYTES + 1))
        stream.seek(start)
        content = stream.read(end - start)
        is_blank = len(content) == piece.source.size and BLANK_UTF16.fullmatch(content)
        return Text(b"", 0) if is_blank else _within_limit(content, start)


def _line_start(stream: BinaryIO, position: int, stop: int) -> int:
    """The first start of a line from `position` on, or `stop` if there is none before it."""
    stream.seek(position - 1)
    while position < stop and (chunk := stream.read(_SEARCH_BYTES)):
        with contextlib.suppress(ValueError):
            return min(position + chunk.index(b"\n"), stop)
        position += len(chunk)
    return stop


def _within_limit(content: bytes, offset: int) -> Text:
    """Blocks are smaller than the limit, so only the last line can be past it."""
    last_line = content.rfind(b"\n", 0, len(content) - 1) + 1
    if len(content) - last_line - content.endswith(b"\n") > limits.LINE_BYTES:
        return Text(content[:last_line], offset, is_overlong=True)
    return Text(content, offset)


def _streamed_pieces(source: Source, block_bytes: int) -> Iterator[Piece]:
    with open_bytes(source) as stream:
        offset = 0
        while True:
            content = stream.read(block_bytes) + stream.readline(limits.LINE_BYTES + 1)
            if not content and offset:
                return
            text = _within_limit(content, offset)
            yield Piece(source, offset, offset + len(content), text)
            if not content:
                return
            offset += len(content)
            while text.is_overlong and content and not content.endswith(b"\n"):
                content = stream.readline(BLOCK_BYTES)
                offset += len(content)
