"""Runs one parser on some bytes, and gives all that came of it in a form that can be compared."""

from collections import Counter, defaultdict
from typing import NamedTuple

import pyarrow as pa

from meshhub.scanner.line_format import PADDING, Chunk
from meshhub.scanner.parsing import Parsing


class Parsed(NamedTuple):
    rows: dict[str, list[str]]  # as text, which tells 0.0 from -0.0
    faults: list[tuple]
    counts: Counter


def fed(line_format, parser, content, *, is_document=False, padding=b'"'):
    """The tables, the faults and the counts. What lies past the text must never be taken for a part of it."""
    faults, counts = [], defaultdict(Counter)
    parsing = Parsing(line_format, parser, counts, lambda line, error: faults.append((*line, error.code, str(error))))
    buffer = bytearray(content + (padding * PADDING)[:PADDING])
    parsing.feed(Chunk(buffer, len(content), 3, 1000, 50, is_document))
    return parsing.finish(), faults, +counts[3]


def rows_of(table):
    table.validate(full=True)
    columns = [each.cast(pa.int64()) if pa.types.is_timestamp(each.type) else each for each in table.columns]
    return pa.table(columns, table.column_names).to_pylist()


def parsed(*arguments, **options):
    tables, faults, counts = fed(*arguments, **options)
    return Parsed({name: sorted(map(repr, rows_of(table))) for name, table in tables.items()}, faults, counts)
