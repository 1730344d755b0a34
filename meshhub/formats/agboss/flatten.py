"""Turns nested records into the flat tables. It works on a whole level of children at a time, never on one row."""

from collections import Counter
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from meshhub.model.tables import RECORD_TABLES, TEXT, TIME, WHOLE
from meshhub.scanner.arrow_times import parse_times
from meshhub.scanner.arrow_types import TYPES, schema_of

_SCHEMAS = {table: schema_of(columns) for table, columns in RECORD_TABLES.items()}
_ERROR_FIELDS = ("code", "name", "message")


class _Level(NamedTuple):
    executions: pa.StructArray
    parents: pa.Array | None  # indices into the level above


class Flattener:
    """Gathers the rows of one block. `masked_times` counts, by piece, the times that did not parse."""

    def __init__(self) -> None:
        self.masked_times: Counter[int] = Counter()
        self._batches: dict[str, list[pa.RecordBatch]] = {table: [] for table in RECORD_TABLES}

    def tables(self) -> dict[str, pa.Table]:
        """The flat tables that have any rows."""
        return {table: pa.Table.from_batches(batches) for table, batches in self._batches.items() if batches}

    def add(self, records: pa.StructArray, places: dict[str, pa.Array]) -> None:
        """`places` holds each record's `LINE_PLACES`, and its `start` in the block."""
        levels = _levels(records)
        numbers = _node_numbers(levels, places["start"])
        rows = self._add_rows("records", records, node=numbers[0], **places)
        record = rows.select(["node", "started_at", "application", "piece"])
        record = record.rename_columns(["record_node", "record_started_at", "application", "piece"])
        for depth, ((executions, parents), nodes) in enumerate(zip(levels, numbers, strict=True)):
            if parents is not None:
                record = record.take(parents)
                family = {"record_node": record["record_node"], "parent_node": numbers[depth - 1].take(parents)}
                depths = _repeated(depth, WHOLE, len(nodes))
                rows = self._add_rows("children", executions, node=nodes, depth=depths, **family)
            owners = record.append_column("node", nodes).append_column("workflow", rows["workflow"])
            if parents is None:
                self._add_items("costs", _field(records, "spend.trace"), owners)
                self._add_items("pauses", records.field("pauses"), owners)
            self._add_errors("execution", executions, nodes, _repeated(0, WHOLE, len(nodes)))
            self._add_items("steps", executions.field("steps"), owners, "step")
            self._add_items("tool_calls", executions.field("toolCalls"), owners, "tool_call")

    def _add_items(self, table: str, lists: pa.ListArray, owners: pa.RecordBatch, source: str = "") -> None:
        """Adds a row for each item of `lists`. `owners` has a row for each list.

        `source` is given for steps and tool calls, which have errors and times of their own.
        """
        items = lists.flatten()
        if not len(items):
            return
        indices = lists.value_parent_indices()
        owners = owners.take(indices)
        first = lists.offsets[0].as_py() + 1
        positions = pc.subtract(pa.arange(first, first + len(items)), lists.offsets.take(indices))
        rows = self._add_rows(table, items, position=positions, **_by_name(owners))
        if source:
            self._add_errors(source, items, owners["node"], positions)
            for column, field in (("started_at", "startedAt"), ("ended_at", "endedAt")):
                if rows[column].null_count > items.field(field).null_count:
                    is_masked = pc.and_(rows[column].is_null(), items.field(field).is_valid())
                    self.masked_times.update(owners["piece"].filter(is_masked).to_pylist())

    def _add_errors(self, source: str, owners: pa.StructArray, nodes: pa.Array, positions: pa.Array) -> None:
        errors, depth = owners.field("error"), 0
        while errors.null_count < len(errors):
            # The fields one by one, since picking from a struct would copy every level of causes below it.
            *fields, causes = errors.flatten()
            links = pa.RecordBatch.from_arrays([nodes, positions, *fields], ["node", "position", *_ERROR_FIELDS])
            links = links.filter(errors.is_valid())
            same = {"source": _repeated(source, TEXT, len(links)), "depth": _repeated(depth, WHOLE, len(links))}
            self._add_rows("errors", None, **same, **_by_name(links))
            errors, depth = causes, depth + 1

    def _add_rows(self, table: str, items: pa.StructArray | None, **worked_out: pa.Array) -> pa.RecordBatch:
        columns = [
            worked_out[name] if name in worked_out else _converted(_field(items, str(column.field)), column.type)
            for name, column in RECORD_TABLES[table].items()
        ]
        rows = pa.RecordBatch.from_arrays(columns, schema=_SCHEMAS[table])
        self._batches[table].append(rows)
        return rows


def _node_numbers(levels: list[_Level], starts: pa.Array) -> list[pa.Array]:
    """Numbers the executions of each level. Numbers count on from the record's `start`, depth first.

    Each execution gets its path as zero-padded text, since sorting those texts gives the depth-first order.
    """
    paths: list[pa.Array] = []
    for executions, parents in levels:
        own = pc.utf8_lpad(pa.arange(0, len(executions)).cast(pa.string()), 8, "0")
        paths.append(own if parents is None else pc.binary_join_element_wise(paths[-1].take(parents), own, _scalar("")))
    ranks = pc.rank(pa.concat_arrays(paths)).cast(pa.int64())
    shifts = pc.subtract(pc.add(starts, _scalar(1, WHOLE)), ranks[: len(starts)])
    numbers = []
    for executions, parents in levels:
        shifts = shifts if parents is None else shifts.take(parents)
        numbers.append(pc.add(ranks[: len(executions)], shifts))
        ranks = ranks[len(executions) :]
    return numbers


def _by_name(rows: pa.RecordBatch) -> dict[str, pa.Array]:
    return dict(zip(rows.schema.names, rows.columns, strict=True))


def _scalar(value: object, of_type: str = TEXT) -> pa.Scalar:
    # To infer a type, Arrow tries to import packages that are not installed, at a millisecond a time.
    return pa.scalar(value, TYPES[of_type])


def _repeated(value: object, of_type: str, count: int) -> pa.Array:
    return pa.repeat(_scalar(value, of_type), count)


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
        return pa.nulls(len(values), TYPES[to])
    return parse_times(values) if to == TIME else values.cast(pa.int64()) if to == WHOLE else values
