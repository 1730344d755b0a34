"""The careful parser reads one line at a time in Python. It either adds the line's rows or says what is wrong.

It is slow, and gets only the lines that a fast parser did not accept. It alone words error messages.
"""

import functools
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from itertools import islice
from typing import Any

import pyarrow as pa

from meshhub.common.text import well_formed
from meshhub.common.times import parse_time
from meshhub.model.tables import TIME, Above, Column, Depth, Place
from meshhub.scanner.arrow_types import schema_of
from meshhub.scanner.json_values import NESTED_TOO_DEEP
from meshhub.scanner.line_format import VALUES, Counts, Line, LineFormat, RowLimit, Tables
from meshhub.scanner.pairs import Pairs, listed
from meshhub.scanner.shapes import ANY, Lenient, Maybe, Members, Nested, Rows, Shape, ShapeError, checked

# The values that enclosing rows hand down, and the current depth of each `Nested` by its name.
_Enclosing = dict[str | Above, Any]


class CarefulParser:
    def __init__(self, line_format: LineFormat, counts: Counts, dictionaries: Collection[str]) -> None:
        self._dictionaries = dictionaries
        self._format = line_format
        self._counts = counts
        self._rows: dict[str, list[dict[str, Any]]] = {}
        self._places: dict[Place, Any] = {}
        sources = [column.field for columns in line_format.tables.values() for column in columns.values()]
        self._handed_down = {source for source in sources if isinstance(source, Above)}

    def read(self, line: Line, content: bytearray) -> None:
        """Adds the rows of one line. A bad line raises a `ShapeError` and adds nothing."""
        counts = Counter({VALUES: 1})
        try:
            given = self._format.load(content, line.is_unended)
            if self._format.row_limit:
                _refuse_too_many_rows(given, self._format.shape, self._format.row_limit, line.length)
            value = checked(given, self._format.shape, counts)
        except RecursionError:
            raise ShapeError(NESTED_TOO_DEEP, code="hub.input-limit") from None
        self._counts[line.piece].update(counts)
        self._places = {
            Place.NODE: line.position,
            Place.PIECE: line.piece,
            Place.LINE: line.number,
            Place.BYTE_OFFSET: line.offset,
            Place.BYTE_LENGTH: line.length,
        }
        self._add(value, given, self._format.shape, {}, (0, None))

    def finish(self) -> Tables:
        declared = self._format.tables
        return {
            table: pa.Table.from_pylist(rows, schema_of(declared[table], self._dictionaries))
            for table, rows in self._rows.items()
        }

    def _add(self, value: Any, given: Any, shape: Shape, above: _Enclosing, place: tuple[int, str | None]) -> None:
        """Adds the rows within a checked `value`. They follow the key order of the original JSON value, `given`."""
        if value is None:
            return
        if isinstance(shape, Maybe | Lenient):
            shape = shape.shape
        if isinstance(shape, Nested):
            above, shape = above | {shape.name: above.get(shape.name, 0) + 1}, shape.fields
        if isinstance(shape, Rows):
            self._places[Place.POSITION], self._places[Place.KEY] = place
            above = above | self._add_row(value, shape, above)
        if isinstance(shape, dict):
            for name, field in given.items():
                if name in shape and isinstance(field, dict | list):
                    self._add(value[name], field, shape[name], above, (0, None))
        elif isinstance(shape, list):
            items = given if isinstance(given, list) else [given]
            for number, item in enumerate(value):
                self._add(item, items[number], shape[0], above, (number + 1, None))
        elif isinstance(shape, Members):
            for number, (name, item) in enumerate(value.items(), 1):
                self._add(item, given[name], shape.shape, above, (number, well_formed(name)))
        elif isinstance(shape, Pairs) and shape.listing:
            row = Rows(shape.listing.table, {})
            for self._places[Place.KEY], word in listed(given, shape, shape.listing.most_bytes):
                self._add_row({"value": word}, row, above)

    def _add_row(self, value: dict[str, Any], shape: Rows, above: _Enclosing) -> _Enclosing:
        """Adds one row, and returns those of its values that rows nested in it may copy."""
        row = {name: self._cell(value, column, above) for name, column in self._format.tables[shape.table].items()}
        row |= shape.constants
        self._rows.setdefault(shape.table, []).append(row)
        wanted = (each for each in self._handed_down if each.column in row and each.table in (None, shape.table))
        return {each: row[each.column] for each in wanted}

    def _cell(self, value: dict[str, Any], column: Column, above: _Enclosing) -> Any:
        source = column.field
        if isinstance(source, str):
            found = _getter(source)(value)
            return parse_time(found) if column.type == TIME and found else found
        if source is Place.NODE:
            self._places[source] += 1
        if isinstance(source, Place):
            return self._places[source]
        if isinstance(source, Depth):
            return above.get(source.name, 0)
        return source and above.get(source)


def _refuse_too_many_rows(given: Any, shape: Shape, limit: RowLimit, length: int) -> None:
    most = min(limit.most, limit.free + length // limit.bytes_each)
    if next(islice(_rows_in(given, shape), most, None), None):
        problem = f"holds more {limit.things} than the limit of {most:,} for its size: write fewer on a line"
        raise ShapeError(problem, code="hub.input-limit")


def _rows_in(given: Any, shape: Shape) -> Iterator[str]:
    """Yields the table's name for each row that a value would give, without checking the value."""
    if isinstance(shape, Maybe | Lenient):
        shape = shape.shape
    if isinstance(shape, Rows):
        yield shape.table
    if isinstance(shape, list):
        for item in given if isinstance(given, list) else [given]:
            yield from _rows_in(item, shape[0])
    elif isinstance(shape, dict | Members) and isinstance(given, dict):
        for name, field in given.items():
            if isinstance(field, dict | list):
                yield from _rows_in(field, shape.shape if isinstance(shape, Members) else shape.get(name, ANY))


@functools.cache
def _getter(field: str) -> Callable[[Any], Any]:
    paths = [path.split(".") for path in field.split("|")]

    def get(fields: Any) -> Any:
        for path in paths:
            value = fields
            for key in path:
                if (value := value.get(key)) is None:
                    break
            else:
                return value
        return None

    return get
