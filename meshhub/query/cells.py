"""Fetches a query's result as text, in batches. DuckDB formats each value, so every type prints with all its digits."""

from collections.abc import Iterator, Sequence
from typing import Literal

from duckdb import DuckDBPyRelation

from meshhub.views.failures import query_failures, streaming_failures

Kind = Literal["number", "flag", "time", "json", "text"]
Cells = list[str | None]

_BATCH_ROWS = 2048
_BATCH_BYTES = 4_000_000
_NUMBERS = {"float", "double", "decimal", "bignum"} | {
    sign + size for sign in ("", "u") for size in ("tinyint", "smallint", "integer", "bigint", "hugeint")
}
_NESTED = {"list", "array", "struct", "tuple", "map", "union"}
_INSTANT = "timestamp with time zone"


class TextResult:
    """A query's result with every value as text. `names` are distinct, since DuckDB numbers those that repeat."""

    def __init__(self, relation: DuckDBPyRelation) -> None:
        with query_failures():
            relation = relation.project("*")
            self.names: list[str] = relation.columns
            types = ["json" if str(each) == "JSON" else each.id for each in relation.types]
            self.kinds = [_kind(each) for each in types]
            self._texts = relation.project(", ".join(_spelling(f"#{n}", each) for n, each in enumerate(types, 1)))

    def batches(self) -> Iterator[Sequence[Cells]]:
        """Returns the rows in batches, each a list of columns.

        The first batch is fetched at once, so that a bad query fails before a header is printed.
        """
        with streaming_failures():
            reader = self._texts.to_arrow_reader(_BATCH_ROWS)

        def fetch() -> list[Cells]:
            # DuckDB may return one row at a time. Its batches are joined, since the first sets a table's column widths.
            columns: list[Cells] = [[] for _ in self.names]
            size = 0
            with streaming_failures():
                while (
                    len(columns[0]) < _BATCH_ROWS and size < _BATCH_BYTES and (batch := next(reader, None)) is not None
                ):
                    size += batch.nbytes
                    for cells, column in zip(columns, batch.columns, strict=True):
                        cells += column.to_pylist()
            return columns if columns[0] else []

        def following(columns: list[Cells]) -> Iterator[Sequence[Cells]]:
            with reader:
                while columns:
                    yield columns
                    columns = fetch()

        return following(fetch())


def _kind(type_id: str) -> Kind:
    if type_id in _NUMBERS:
        return "number"
    if type_id in _NESTED or type_id == "json":
        return "json"
    return "flag" if type_id == "boolean" else "time" if type_id == _INSTANT else "text"


def _spelling(column: str, type_id: str) -> str:
    if type_id == "decimal":
        return rf"regexp_replace({column}::varchar, '(\.\d*[1-9])0+$|\.0+$', '\1')"
    if type_id == _INSTANT:
        with_micros = f"strftime(make_timestamp(epoch_us({column})), '%Y-%m-%dT%H:%M:%S.%fZ')"
        return f"if(isfinite({column}), replace({with_micros}, '000Z', 'Z'), {column}::varchar)"
    if type_id == "json":
        return f"json({column})::varchar"  # This puts the JSON on one line.
    return f"to_json({column})::varchar" if type_id in _NESTED else f"{column}::varchar"
