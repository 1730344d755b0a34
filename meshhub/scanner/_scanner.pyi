from typing import TypeAlias

_Block: TypeAlias = tuple[int, int, object]

def create(
    nodes: bytes,
    fields: bytes,
    targets: bytes,
    presets: bytes,
    texts: bytes,
    layouts: tuple[bytes, ...],
    largest_number: float,
    most_depth: int,
    free_rows: int,
    bytes_a_row: int,
    most_rows: int,
    /,
) -> object: ...
def scan(
    scanner: object,
    buffer: bytearray,
    size: int,
    piece: int,
    offset: int,
    position: int,
    is_document: bool,
    start: int,
    lines: int,
    /,
) -> tuple[int, int, int, int, int]: ...
def take(scanner: object, table: int, /) -> tuple[int, list[tuple[int, int, _Block, _Block, _Block, _Block]]]: ...
