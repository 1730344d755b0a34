"""Groups the pieces of files into blocks of one format, and the blocks into batches."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from meshhub.common.errors import InputError, unreadable
from meshhub.ingest import blocks
from meshhub.ingest.blocks import Layout, Piece, pieces_of
from meshhub.ingest.discovery import Source


class Block(NamedTuple):
    """`number` counts from 0 within its batch."""

    pieces: list[Piece]
    number: int


def plan_blocks(
    files: Iterable[tuple[Source, Layout]], faults: dict[str, InputError], may_grow_to: int
) -> Iterator[Block]:
    """In file order. A compressed file that turns out damaged is entered in `faults`, by its stamp."""
    growth = max(1, min(may_grow_to // blocks.BLOCK_BYTES, blocks.MOST_GROWTH))
    block_bytes = blocks.BLOCK_BYTES * growth
    shared: list[Piece] = []
    shared_bytes = 0
    for source, layout in files:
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
