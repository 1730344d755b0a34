"""Files of traces as a format that the block reader can read: what was scanned of a block becomes `flat.spans`."""

import functools
import re
import threading
from typing import TYPE_CHECKING

from meshhub.common import limits
from meshhub.common.span_settings import SpanSettings
from meshhub.common.sql_files import sql_text
from meshhub.formats.otlp import housekeeping, protocols
from meshhub.formats.otlp.attribute_keys import KeySorter
from meshhub.formats.otlp.left_out import LEFT_OUT
from meshhub.formats.otlp.span_lines import load_traces
from meshhub.formats.otlp.span_shape import TRACES_KIND, scanned_tables, shape_of_traces
from meshhub.formats.otlp.vocabulary import Vocabulary
from meshhub.model.tables import TABLES
from meshhub.scanner.line_format import VALUES, Counts, LineFormat, RowLimit, Tables

if TYPE_CHECKING:
    import pyarrow as pa
    from duckdb import DuckDBPyConnection

_of_this_thread = threading.local()


@functools.lru_cache(8)
def spans_format(settings: SpanSettings) -> LineFormat:
    vocabulary = Vocabulary(dict(settings.keys))
    span, resource = protocols.SPAN | vocabulary.span_picks, protocols.RESOURCE | vocabulary.resource_picks
    tables = scanned_tables(span, resource)
    rows = RowLimit("spans, events and links", limits.LINE_FREE_SPANS, limits.LINE_BYTES_A_SPAN, limits.LINE_SPANS)
    return LineFormat(
        TRACES_KIND,
        shape_of_traces(span, resource),
        tables,
        load_traces,
        finish=_SpanRowMaker(settings, vocabulary).spans_of,
        dictionaries=["key"],
        row_limit=rows,
    )


class _SpanRowMaker:
    """Turns the scanner's tables for one block into the rows of `flat.spans`."""

    def __init__(self, settings: SpanSettings, vocabulary: Vocabulary) -> None:
        self._settings, self._vocabulary = settings, vocabulary
        self._sorter = KeySorter(settings, vocabulary.read_keys)

    def spans_of(self, scanned: Tables, counts: Counts) -> Tables:
        import pyarrow as pa

        from meshhub.formats.otlp.attributes import packed_columns
        from meshhub.scanner.arrow_types import schema_of

        tables = {
            name: scanned.get(name) or pa.Table.from_batches([], schema_of(columns))
            for name, columns in spans_format(self._settings).tables.items()
        }
        filled = [name for name in tables["sent"].column_names if tables["sent"][name].null_count < len(tables["sent"])]
        spans = _answer(self._spans_query(filled), tables | {"sent": tables["sent"].select(filled or ["node"])})
        if any(chunk.false_count for chunk in spans["is_sound"].chunks):
            spans = spans.filter(spans["is_sound"])
        for row in _answer(
            sql_text("sources/otlp/block/counts"), tables | {"kept": spans.select(["piece", "bad_figures"])}
        ).to_pylist():
            piece, *numbers = row.values()
            for name, number in zip((VALUES, *LEFT_OUT), numbers, strict=True):
                counts[piece][name] = number
        if not len(spans):
            return {}
        packed = packed_columns(spans, tables["span_pairs"], tables["resource_pairs"], self._sorter)
        columns = [packed[name] if name in packed else spans[name] for name in TABLES["spans"]]
        return {"spans": pa.Table.from_arrays(list(map(_signed, columns)), schema=schema_of(TABLES["spans"]))}

    def _spans_query(self, filled: list[str]) -> str:
        """The query for one block. Columns that are empty in it become null constants, which cost almost nothing."""
        declared = spans_format(self._settings).tables["sent"]
        columns = (
            f'"{name}"' if name in filled else f'null::{each.type} as "{name}"' for name, each in declared.items()
        )
        query = sql_text("sources/otlp/block/spans").replace("$sent", ", ".join(columns))
        query = query.replace("$figures", self._vocabulary.columns_sql(filled))
        pattern = housekeeping.pattern_while_reading(self._settings).replace("'", "''")
        return query.replace("$housekeeping_paths", f"'{pattern}'")


def _signed(column: "pa.ChunkedArray") -> "pa.ChunkedArray":
    import pyarrow as pa

    is_unsigned = column.type == pa.uint64()
    return pa.chunked_array([chunk.view(pa.int64()) for chunk in column.chunks]) if is_unsigned else column


def _answer(query: str, tables: Tables) -> "pa.Table":
    """Runs a query on Arrow tables. They are passed as streams, so it may read each only once."""
    connection = _connection()
    named = [name for name in tables if re.search(rf"(from|join) {name}\b", query)]
    try:
        for name in named:
            connection.register(name, tables[name].__arrow_c_stream__())  # a table would import pandas, if installed
        return connection.sql(query).to_arrow_table()
    finally:
        for name in named:
            connection.unregister(name)


def _connection() -> "DuckDBPyConnection":
    """The calling thread's own DuckDB connection, in which `macros.sql` is defined."""
    import duckdb

    if not hasattr(_of_this_thread, "connection"):
        settings = {"threads": 1, "autoinstall_known_extensions": False, "python_enable_replacements": False}
        connection = duckdb.connect(config={**settings, "temp_directory": ""})
        connection.execute(
            "set timezone = 'UTC'; set enable_progress_bar = false;"
            " set disabled_optimizers = 'join_order,build_side_probe_side';"
            f" create macro largest_number() as {limits.LARGEST_NUMBER}"
        )
        _of_this_thread.connection = connection.execute(sql_text("sources/otlp/block/macros"))
    return _of_this_thread.connection  # type: ignore[no-any-return]
