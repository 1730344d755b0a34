"""What is behind `raw_records` and its like: read from the files during a scan, some megabytes at a time, never kept.

DuckDB's Python functions need NumPy. An Arrow dataset does not, and is told each scan's columns and filter, so a
query for one execution reads one line.
"""

import itertools
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pyarrow as pa
import pyarrow.dataset
import pyarrow.parquet as pq

from meshhub.common import limits
from meshhub.common.sql_files import sql_text
from meshhub.engine.connection import literal
from meshhub.engine.engine import Engine
from meshhub.engine.parts import register_in
from meshhub.formats.contract import SqlFormat
from meshhub.ingest.raw_lines import read_lines, read_rows
from meshhub.ingest.sources import Source

_RECORD = pa.field("record", pa.large_string())
_PLACE = ("file_number", "byte_offset", "byte_length", "row_key", "row_bytes")  # the last two if a line has many rows
_BATCH_BYTES = 4 * limits.MIB
_INDEX_ROWS = 8192
_MAY_HOLD_A_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_ESCAPES = re.compile(r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.IGNORECASE)


def create_raw_lines(engine: Engine, sources: Sequence[Source], index: Path) -> None:
    """Makes `given.raw_lines`. Where each line lies is written to `index`, so that a scan needs no query of its own."""
    _register(engine, "query/raw_line_places", "lines_in_files", index, lambda: _Lines(sources, index))
    kept = " union all by name from database.kept_lines" if any(each.export_form for each in sources) else ""
    with engine.connection(kept) as connection:
        connection.execute(f"create view given.raw_lines as from given.lines_in_files{kept}")


def create_raw_rows(engine: Engine, sources: Sequence[Source], index: Path, own_format: SqlFormat) -> None:
    """Likewise makes `given.<format>_raw_rows`, for a format whose lines hold many rows."""
    places, name = f"sources/{own_format.name}/raw_places", f"{own_format.name}_raw_rows"
    _register(engine, places, name, index, lambda: _Lines(sources, index, own_format.rows_in))


def _register(engine: Engine, places: str, name: str, index: Path, lines: Callable[[], "_Lines"]) -> None:
    query = sql_text(places)
    with engine.connection(query) as connection:
        connection.execute(f"copy (\n{query}\n) to {literal(str(index))} (format parquet)")
        register_in(connection, "given", name, lines())


class _Lines(pyarrow.dataset.Dataset):  # type: ignore[misc]
    def __init__(
        self, sources: Sequence[Source], index: Path, rows_in: Callable[[str], Mapping[str, Any]] | None = None
    ) -> None:
        self._rows_in = rows_in
        self._sources = sources
        self._index = index
        self._index_schema = pq.read_schema(index)

    @property
    def schema(self) -> pa.Schema:
        return pa.schema([*(field for field in self._index_schema if field.name not in _PLACE), _RECORD])

    def scanner(self, columns: list[str] | None = None, filter: Any = None, **_: Any) -> SimpleNamespace:
        names = self.schema.names if columns is None else columns
        is_on_lines = filter is not None and not self._fits_the_index(filter)
        batches = self._places(None if is_on_lines else filter)
        if is_on_lines or _RECORD.name in names:
            batches = self._with_lines(batches)
        if is_on_lines:
            batches = _filtered(batches, filter)
        schema = pa.schema([self.schema.field(name) for name in names])
        reader = pa.RecordBatchReader.from_batches(schema, (batch.select(names) for batch in batches))
        return SimpleNamespace(to_reader=lambda: reader)

    def _fits_the_index(self, condition: Any) -> bool:
        try:
            self._index_schema.empty_table().filter(condition)
        except pa.ArrowInvalid:
            return False
        return True

    def _places(self, condition: Any) -> Iterator[pa.RecordBatch]:
        with pq.ParquetFile(self._index) as index:
            batches = index.iter_batches(_INDEX_ROWS, use_threads=False)
            yield from batches if condition is None else _filtered(batches, condition)

    def _with_lines(self, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        batches, ahead = itertools.tee(batches)
        lines = self._lines(ahead)
        for batch in batches:
            start = size = 0
            for end, length in enumerate(batch["row_bytes" if self._rows_in else "byte_length"].to_pylist(), 1):
                size += length
                if size >= _BATCH_BYTES or end == len(batch):
                    texts = pa.array(list(itertools.islice(lines, end - start)), _RECORD.type)
                    yield batch[start:end].append_column(_RECORD, texts)
                    start, size = end, 0

    def _lines(self, batches: Iterator[pa.RecordBatch]) -> Iterator[str]:
        """One pass over each file, which is all that a compressed one allows."""
        names = _PLACE[:4] if self._rows_in else _PLACE[:3]
        places = (row for batch in batches for row in zip(*(batch[name].to_pylist() for name in names), strict=True))
        for file_number, own in itertools.groupby(places, key=lambda place: place[0]):
            source, wanted = self._sources[file_number], (place[1:] for place in own)
            rows = map(json.dumps, read_rows(source, wanted, self._rows_in)) if self._rows_in else None
            yield from map(_without_half_pairs, rows or read_lines(source, wanted))


def _filtered(batches: Iterator[pa.RecordBatch], condition: Any) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        yield from pa.Table.from_batches([batch]).filter(condition).to_batches()


def _without_half_pairs(line: str) -> str:
    """DuckDB takes a line with half a surrogate pair for malformed JSON."""
    if not _MAY_HOLD_A_SURROGATE.search(line):
        return line
    return _ESCAPES.sub(lambda found: found[1] or r"\ufffd", line)
