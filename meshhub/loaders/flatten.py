"""Turns nested records into the flat tables, a level of children at a time and never a row at a time."""

from collections import Counter
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from meshhub.loaders.arrow_times import INSTANT, parse_times
from meshhub.loaders.tables import FLAG, NUMBER, TABLES, TEXT, TIME, WHOLE

_TYPES = {TEXT: pa.string(), WHOLE: pa.int64(), NUMBER: pa.float64(), FLAG: pa.bool_(), TIME: INSTANT}
SCHEMAS = {
    table: pa.schema([(name, _TYPES[column.type]) for name, column in columns.items()])
    for table, columns in TABLES.items()
}


class _Level(NamedTuple):
    executions: pa.StructArray
    parents: pa.Array | None  # indices into the level above


class Flattener:
    """Gathers the rows of one block. `masked_times` counts, by piece, the times that did not parse."""

    def __init__(self) -> None:
        self.masked_times: Counter[int] = Counter()
        self._batches: dict[str, list[pa.RecordBatch]] = {table: [] for table in TABLES}
        self._nodes = 0

    def tables(self) -> dict[str, pa.Table]:
        """Those that have rows."""
        return {table: pa.Table.from_batches(batches) for table, batches in self._batches.items() if batches}

    def add(self, records: pa.StructArray, places: dict[str, pa.Array]) -> None:
        """`places` holds each record's `piece`, `line`, `byte_offset` and `byte_length`."""
        levels = _levels(records)
        numbers = self._number(levels)
        record_nodes, pieces = numbers[0], places["piece"]
        self._add_rows("records", records, node=record_nodes, **places)
        self._add_items("costs", _field(records, "spend.trace"), record_nodes, pieces)
        for depth, ((executions, parents), nodes) in enumerate(zip(levels, numbers, strict=True)):
            if parents is not None:
                record_nodes, pieces = record_nodes.take(parents), pieces.take(parents)
                family = {"record_node": record_nodes, "parent_node": numbers[depth - 1].take(parents)}
                self._add_rows("children", executions, node=nodes, depth=pa.repeat(depth, len(nodes)), **family)
            self._add_errors("execution", executions, nodes, pa.repeat(0, len(nodes)))
            self._add_items("steps", executions.field("steps"), nodes, pieces, "step")
            self._add_items("tool_calls", executions.field("toolCalls"), nodes, pieces, "tool_call")

    def _number(self, levels: list[_Level]) -> list[pa.Array]:
        """Each level's node numbers: depth first, which is the order of their paths as text."""
        paths: list[pa.Array] = []
        for executions, parents in levels:
            own = pc.utf8_lpad(pa.arange(0, len(executions)).cast(pa.string()), 8, "0")
            paths.append(own if parents is None else pc.binary_join_element_wise(paths[-1].take(parents), own, ""))
        numbers = pc.add(pc.rank(pa.concat_arrays(paths)).cast(pa.int64()), self._nodes)
        self._nodes += len(numbers)
        by_level = []
        for level in paths:
            by_level.append(numbers[: len(level)])
            numbers = numbers[len(level) :]
        return by_level

    def _add_items(self, table: str, lists: pa.ListArray, nodes: pa.Array, pieces: pa.Array, source: str = "") -> None:
        items = lists.flatten()
        if not len(items):
            return
        owners = lists.value_parent_indices()
        nodes = nodes.take(owners)
        first = lists.offsets[0].as_py() + 1
        positions = pc.subtract(pa.arange(first, first + len(items)), lists.offsets.take(owners))
        rows = self._add_rows(table, items, node=nodes, position=positions)
        if source:
            self._add_errors(source, items, nodes, positions)
            for column, field in (("started_at", "startedAt"), ("ended_at", "endedAt")):
                if rows[column].null_count > items.field(field).null_count:
                    is_masked = pc.and_(rows[column].is_null(), items.field(field).is_valid())
                    self.masked_times.update(pieces.take(owners.filter(is_masked)).to_pylist())

    def _add_errors(self, source: str, owners: pa.StructArray, nodes: pa.Array, positions: pa.Array) -> None:
        errors, depth = owners.field("error"), 0
        while errors.null_count < len(errors):
            is_there = errors.is_valid()
            errors, nodes, positions = errors.filter(is_there), nodes.filter(is_there), positions.filter(is_there)
            same = {"source": pa.repeat(source, len(nodes)), "depth": pa.repeat(depth, len(nodes))}
            self._add_rows("errors", errors, node=nodes, position=positions, **same)
            errors, depth = errors.field("cause"), depth + 1

    def _add_rows(self, table: str, items: pa.StructArray, **worked_out: pa.Array) -> pa.RecordBatch:
        columns = [
            _converted(_field(items, column.field), column.type) if column.field else worked_out[name]
            for name, column in TABLES[table].items()
        ]
        rows = pa.RecordBatch.from_arrays(columns, schema=SCHEMAS[table])
        self._batches[table].append(rows)
        return rows


def _levels(records: pa.StructArray) -> list[_Level]:
    levels = [_Level(records, None)]
    while len(children := (lists := levels[-1].executions.field("children")).flatten()):
        levels.append(_Level(children, lists.value_parent_indices()))
    return levels


def _field(values: pa.Array, path: str) -> pa.Array:
    for key in path.split("."):
        # `field` alone is quicker, but does not pass a struct's nulls on.
        values = pc.struct_field(values, key) if values.null_count else values.field(key)
    return values


def _converted(values: pa.Array, to: str) -> pa.Array:
    if values.null_count == len(values):
        return pa.nulls(len(values), _TYPES[to])
    return parse_times(values) if to == TIME else values.cast(pa.int64()) if to == WHOLE else values
