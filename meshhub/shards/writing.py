"""Writes the rows of a query as a Parquet file, for the cache or for a history."""

from meshhub.engine.connection import literal
from meshhub.engine.engine import Engine
from meshhub.engine.parts import scan_of

# The columns are mostly ids and amounts, for which a large dictionary or a Bloom filter costs time and gains nothing.
_OPTIONS = "format parquet, parquet_version v2, dictionary_size_limit 4000, write_bloom_filter false"
# DuckDB holds a whole row group in memory while it writes. So a query that has this comment is written in small ones.
_WIDE_ROWS = "\n-- Wide rows:"


def write_parquet(
    engine: Engine, query: str, file: str, *, is_for_history: bool = False, rows_a_group: int = 122_880
) -> int:
    """Returns the number of rows written. Raises `OSError` if the file cannot be written.

    Only a history's files are compressed. For the cache, time matters more than size.
    """
    import duckdb

    codec = "zstd, compression_level 1" if is_for_history else "uncompressed"
    rows_a_group = 4096 if _WIDE_ROWS in query else rows_a_group
    options = f"{_OPTIONS}, compression {codec}, row_group_size {rows_a_group}"
    with engine.connection(query) as connection:
        try:
            [(rows,)] = connection.execute(f"copy (\n{query}\n) to {literal(file)} ({options})").fetchall()
        except duckdb.IOException as error:
            if file not in str(error):
                raise
            raise OSError(str(error).rpartition(": ")[2]) from None
    return int(rows)


def saved_in(file: str, engine: Engine, query: str, *, is_for_history: bool = False) -> str:
    """Writes the rows as `write_parquet` does, and returns a query that reads them back."""
    write_parquet(engine, query, file, is_for_history=is_for_history)
    return f"from {scan_of([file])}"
