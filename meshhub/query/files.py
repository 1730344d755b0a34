"""Writes files through DuckDB, for `sql --out` and `export`."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import duckdb

from meshhub.common.atomic import unwritable
from meshhub.dataset import Dataset
from meshhub.engine.connection import literal
from meshhub.query.scope import parquet_metadata
from meshhub.views.failures import query_failures


@contextlib.contextmanager
def writing(draft: Path, target: Path) -> Iterator[None]:
    """Reports a failure to write `draft` as an unwritable `target`, and not as a fault of the query."""
    with query_failures():
        try:
            yield
        except duckdb.Error as error:
            if draft.name not in str(error):
                raise
            raise unwritable(target, str(error).partition("\n")[0].rpartition(": ")[2].partition('"')[0]) from None


def write_parquet(dataset: Dataset, relation: duckdb.DuckDBPyRelation, file: Path) -> None:
    # A sum of whole numbers is a HUGEINT, which Parquet would store as a double.
    names = ('"' + name.replace('"', '""') + '"' for name in relation.project("*").columns)
    columns = ", ".join(
        f"#{number}{'::decimal(38, 0)' if kind.id == 'hugeint' else ''} as {name}"
        for number, (name, kind) in enumerate(zip(names, relation.types, strict=True), 1)
    )
    options = f"format parquet, compression zstd, kv_metadata {{meshhub: {literal(parquet_metadata(dataset))}}}"
    if any(str(kind) == "JSON" for kind in relation.types):
        options += ", row_group_size 2048"  # A row group is held in memory, and raw records are large.
    with dataset.engine.connection() as connection:
        relation.create_view("meshhub_result")
        connection.execute(f"copy (select {columns} from meshhub_result) to {literal(str(file))} ({options})")
