"""Parses lines of records into nested Arrow columns with `pyarrow.json`, and finds the rows that need a closer look."""

import functools
import itertools
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from meshhub.common import limits
from meshhub.formats.agboss.record_shape import RECORD, RECORD_KIND, RECORD_SCHEMA
from meshhub.model.tables import CAUSES, CHILDREN
from meshhub.scanner.arrow_times import parse_times
from meshhub.scanner.shapes import FLAG, NUMBER, TIME, WHOLE, Exactly, Lenient, Maybe, Nested, Scalar, Shape

_SCALARS = {NUMBER: pa.float64(), WHOLE: pa.float64(), FLAG: pa.bool_()}  # as floats, since `2.0` is whole
_KIND = pa.scalar(RECORD_KIND, pa.string())
_SCHEMA = pa.scalar(RECORD_SCHEMA, pa.float64())
_LARGEST = pa.scalar(limits.LARGEST_NUMBER, pa.float64())


@functools.lru_cache(maxsize=16)
def record_type(child_levels: int, cause_levels: int) -> pa.StructType:
    """The Arrow type of a record, with its recursive fields unrolled to these depths.

    Below the last level is an empty struct, which is not null where a record goes deeper.
    """
    return _unrolled(RECORD, {CHILDREN: child_levels, CAUSES: cause_levels})


def _unrolled(shape: Shape, levels: dict[str, int]) -> pa.DataType:
    if isinstance(shape, Maybe | Lenient):
        return _unrolled(shape.shape, levels)
    if isinstance(shape, Exactly):
        return pa.string() if isinstance(shape.value, str) else pa.float64()
    if isinstance(shape, Nested):
        left = levels[shape.name]
        return _unrolled(shape.fields, levels | {shape.name: left - 1}) if left else pa.struct([])
    if isinstance(shape, dict):
        return pa.struct([(key, _unrolled(field, levels)) for key, field in shape.items()])
    if isinstance(shape, list):
        return pa.list_(_unrolled(shape[0], levels))
    assert isinstance(shape, Scalar), "records have no other kind of shape"
    return _SCALARS.get(shape, pa.string())


def parse_lines(content: bytes | memoryview, lines: int, unrolled: pa.StructType) -> pa.StructArray | None:
    """Parses `content` into exactly `lines` records. Returns `None` if Arrow refuses it or finds another number."""
    # The content is read as one chunk, since each chunk costs milliseconds with a schema this wide.
    reading = pyarrow.json.ReadOptions(use_threads=False, block_size=len(content) + 1)
    parsing = pyarrow.json.ParseOptions(explicit_schema=pa.schema(unrolled), unexpected_field_behavior="ignore")
    try:
        table = pyarrow.json.read_json(pa.BufferReader(content), reading, parsing)
    except pa.ArrowInvalid:
        return None
    if table.num_rows != lines:
        return None
    columns = [column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns]
    return pa.StructArray.from_arrays(columns, fields=list(unrolled))


def doubtful_rows(records: pa.StructArray) -> set[int]:
    """The records that lack a field, hold a value out of range, or go deeper than was unrolled."""
    is_foreign = pc.or_(pc.not_equal(records.field("kind"), _KIND), pc.not_equal(records.field("schema"), _SCHEMA))
    doubts = (pc.indices_nonzero(is_foreign), *_doubts(records, RECORD))
    return {row for rows in doubts for row in rows.to_pylist()}


def without(records: pa.StructArray, rows: list[int]) -> pa.StructArray:
    """Removes `rows`, which must be sorted. Joining the slices between them is far quicker than a nested `take`."""
    runs = itertools.pairwise([-1, *rows, len(records)])
    return pa.concat_arrays([records[after + 1 : before] for after, before in runs if before > after + 1])


def _doubts(values: pa.Array, shape: Shape) -> Iterator[pa.Array]:
    """Yields the indices of the `values` that do not fit `shape`. The caller checks whether they may be null."""
    if values.null_count == len(values):
        return
    if isinstance(shape, Nested):
        if values.type.num_fields:
            yield from _doubts(values, shape.fields)
        else:
            yield pc.indices_nonzero(values.is_valid())
    elif isinstance(shape, dict):
        for column, field in zip(values.flatten(), shape.values(), strict=True):
            if not isinstance(field, Maybe | Lenient) and column.null_count > values.null_count:
                yield pc.indices_nonzero(pc.and_(column.is_null(), values.is_valid()))
            yield from _doubts(column, field.shape if isinstance(field, Maybe | Lenient) else field)
    elif isinstance(shape, list):
        items = values.flatten()
        missing = [pc.indices_nonzero(items.is_null())] if items.null_count else []
        for indices in (*missing, *_doubts(items, shape[0])):
            yield values.value_parent_indices().take(indices)
    elif shape is TIME:
        times = parse_times(values)
        if times.null_count > values.null_count:
            yield pc.indices_nonzero(pc.and_(times.is_null(), values.is_valid()))
    elif shape in (NUMBER, WHOLE):
        is_doubtful = pc.greater(pc.abs(values), _LARGEST)
        if shape is WHOLE:
            is_doubtful = pc.or_(is_doubtful, pc.not_equal(pc.floor(values), values))
        if is_doubtful.true_count:
            yield pc.indices_nonzero(is_doubtful)
