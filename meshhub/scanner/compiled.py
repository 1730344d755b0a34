"""The fast parser: it feeds text to the C extension, and wraps the buffers that come back as Arrow tables."""

from typing import Any

import pyarrow as pa

from meshhub.common import limits
from meshhub.scanner import _scanner
from meshhub.scanner.arrow_types import DICTIONARY, schema_of
from meshhub.scanner.line_format import LINES, VALUES, Chunk, Counts, LineFormat, Refuse, Tables
from meshhub.scanner.lines import lines_of
from meshhub.scanner.program import program_of
from meshhub.scanner.shapes import MASKED, MISTYPED


class ScannerParser:
    def __init__(self, line_format: LineFormat, counts: Counts, refuse: Refuse) -> None:
        self._format = line_format
        self._counts = counts
        self._refuse = refuse
        rows = line_format.row_limit[1:] if line_format.row_limit else (0, 0, 0)
        self._scanner = _scanner.create(*program_of(line_format), limits.LARGEST_NUMBER, limits.JSON_DEPTH, *rows)

    def feed(self, chunk: Chunk) -> None:
        start, count = 0, self._counts[chunk.piece]
        while start < chunk.size:
            start, count[LINES], values, masked, mistyped = _scanner.scan(self._scanner, *chunk, start, count[LINES])
            count.update({VALUES: values, MASKED: masked, MISTYPED: mistyped})
            if start < chunk.size:
                line = next(lines_of(chunk, self._counts, start))
                end = start + line.length
                self._refuse(line, chunk.buffer[start:end])
                start = chunk.buffer.find(b"\n", end, chunk.size) + 1 or chunk.size

    def finish(self) -> list[Tables]:
        tables = {}
        for number, (name, declared) in enumerate(self._format.tables.items()):
            rows, columns = _scanner.take(self._scanner, number)
            if rows:
                schema = schema_of(declared, self._format.dictionaries)
                empty = {kind: pa.nulls(rows, kind) for kind in set(schema.types)}  # All-null columns share these.
                arrays = [
                    empty[kind] if column[0] == rows else _array(kind, rows, *column)
                    for kind, column in zip(schema.types, columns, strict=True)
                ]
                tables[name] = pa.Table.from_arrays(arrays, schema=schema)
        return [tables]


def _array(kind: pa.DataType, rows: int, nulls: int, entries: int, *blocks: Any) -> pa.Array:
    validity, values, text, ends = (pa.foreign_buffer(*block) for block in blocks)
    if kind != DICTIONARY:
        return pa.Array.from_buffers(kind, rows, [validity, values, text][: kind.num_buffers], nulls)
    texts = pa.Array.from_buffers(pa.string(), entries, [None, ends, text]) if entries else pa.nulls(0, pa.string())
    return pa.DictionaryArray.from_buffers(kind, rows, [validity, values], texts, nulls)
