"""Cuts files into blocks of whole lines: a large file into several, and small files together into one."""

from collections.abc import Callable, Iterable, Iterator
from typing import BinaryIO, NamedTuple

from meshhub.common import limits
from meshhub.common.errors import InputError, unreadable
from meshhub.ingest.sources import Source
from meshhub.ingest.streams import codec_of, open_bytes

BLOCK_BYTES = 30 * limits.MIB  # Smaller blocks are slower, since each job and each part has a fixed cost.
MOST_GROWTH = 3  # Each part slows every query, so blocks grow up to this many times when the input is large.


class Layout(NamedTuple):
    """How to parse a file. `is_document` means that the whole file is one JSON value, however many lines it has."""

    kind: str
    is_document: bool = False


class Piece(NamedTuple):
    """The lines of a file that begin at or after byte `start` and before `end`.

    A worker cannot seek in a compressed file, so the pieces of such a file carry their unpacked `content`.
    """

    source: Source
    layout: Layout
    start: int
    end: int
    content: bytes | None = None

    @property
    def size(self) -> int:
        return self.end - self.start

    @property
    def stops_inside_a_line(self) -> bool:
        """Whether `content` ends in a line that was cut off because it is longer than the limit."""
        if self.layout.is_document:
            return False
        return self.size > limits.LINE_BYTES and (self.content or b"\n").find(b"\n", -limits.LINE_BYTES - 1) < 0


def pieces_of(source: Source, layout: Layout, block_bytes: int) -> Iterator[Piece]:
    """Yields at least one piece. Raises `OSError` if a compressed file is damaged."""
    if codec_of(source):
        yield from _streamed_pieces(source, layout, block_bytes)
        return
    start = source.taken.bytes if source.taken and not layout.is_document else 0
    size = source.size - start
    count = 1 if layout.is_document else max(1, -(-size // block_bytes))
    for number in range(count):
        yield Piece(source, layout, start + size * number // count, start + size * (number + 1) // count)


def _streamed_pieces(source: Source, layout: Layout, block_bytes: int) -> Iterator[Piece]:
    with open_bytes(source) as stream:
        if layout.is_document:
            content = stream.read(limits.DOCUMENT_BYTES)
            yield Piece(source, layout, 0, len(content), content)
            return
        offset = first = _skip_taken(stream, source.taken.bytes) if source.taken else 0
        while True:
            content = stream.read(block_bytes) + stream.readline(limits.LINE_BYTES + 1)
            if not content and offset > first:
                return
            yield Piece(source, layout, offset, offset + len(content), content)
            offset += len(content)
            if not content:
                return
            while content and not content.endswith(b"\n"):  # Skip the rest of a line that is past the limit.
                content = stream.readline(block_bytes)
                offset += len(content)


def _skip_taken(stream: BinaryIO, count: int) -> int:
    """Skips `count` bytes and the rest of the line that they end in, and returns the offset that was reached."""
    offset, last = 0, b"\n"
    while offset < count and (last := stream.read(min(limits.MIB, count - offset))):
        offset += len(last)
    return offset if last.endswith(b"\n") else offset + len(stream.readline(limits.LINE_BYTES))


class Block(NamedTuple):
    """Pieces that are parsed together. `number` is the block's place in its batch, so 0 begins a new batch."""

    pieces: list[Piece]
    number: int


def plan_blocks(
    files: Iterable[tuple[Source, Layout]], faults: dict[str, InputError], may_grow_to: Callable[[str], int]
) -> Iterator[Block]:
    """Yields the blocks in the order of the files. Small files share a block if they are of the same format.

    `may_grow_to` gives the size up to which the blocks of one kind of file may grow.
    If a compressed file turns out to be damaged, its fault is entered in `faults` under its stamp.
    """
    shared: list[Piece] = []
    shared_bytes = 0
    for source, layout in files:
        block_bytes = BLOCK_BYTES * max(1, min(may_grow_to(layout.kind) // BLOCK_BYTES, MOST_GROWTH))
        try:
            for number, piece in enumerate(pieces_of(source, layout, block_bytes)):
                # The first piece of a file of several is always over half a block.
                is_small = number == 0 and piece.size < block_bytes // 2
                is_joining = is_small and shared_bytes + piece.size <= block_bytes
                if shared and not (is_joining and layout.kind == shared[0].layout.kind):
                    yield Block(shared, 0)
                    shared, shared_bytes = [], 0
                if is_small:
                    shared.append(piece)
                    shared_bytes += piece.size
                else:
                    yield Block([piece], number)
        except OSError as error:
            faults[source.stamp] = unreadable(source.name, error)
    if shared:
        yield Block(shared, 0)
