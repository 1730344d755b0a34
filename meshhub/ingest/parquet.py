"""A block's tables as Parquet files."""

import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from meshhub.common.config import Config
from meshhub.ingest.batch import Part, part_file
from meshhub.ingest.block_reader import read_block
from meshhub.ingest.blocks import Piece
from meshhub.ingest.findings import OnFault
from meshhub.model.tables import REPETITIVE, TABLES, TIME, WHOLE, start_column

_PAGE_ROWS = 65_536  # smaller pages only take longer to write
# A shard that has only some of a part reads only the row groups that have its rows.
_ROW_GROUPS, _LEAST_GROUP_ROWS = 6, 2000


def make_part(pieces: Sequence[Piece], on_fault: OnFault, config: Config, folder: Path | None, number: int) -> Part:
    """Reads a block. Its tables go into `folder`; without one, or if that fails, they come back in memory."""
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
    """Gives each file's checksum."""
    checksums = {}
    for name, table in tables.items():
        sink = pa.BufferOutputStream()
        # Encodings do the shrinking: what is left is mostly ids and hashes, on which a codec only spends time.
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
    """What the parser held on to is of no use to DuckDB, which has its own allocator."""
    pa.default_memory_pool().release_unused()
