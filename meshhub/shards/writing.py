"""Writes the rows of a query as a Parquet file, for the cache or for a history."""

from meshhub.engine.connection import literal
from meshhub.engine.engine import Engine

# What is written is mostly ids and amounts, on which a large dictionary or a Bloom filter only spends time.
_OPTIONS = "format parquet, parquet_version v2, dictionary_size_limit 4000, write_bloom_filter false"


def write_parquet(engine: Engine, query: str, file: str, *, is_to_last: bool = False) -> int:
    """Gives the number of rows. Raises `OSError` if the folder does not take the file.

    One that `is_to_last` is compressed. For the cache that would cost more time than the room is worth.
    """
    import duckdb

    codec = "zstd, compression_level 1" if is_to_last else "uncompressed"
    with engine.connection(query) as connection:
        try:
            [(rows,)] = connection.execute(
                f"copy ({query}) to {literal(file)} ({_OPTIONS}, compression {codec})"
            ).fetchall()
        except duckdb.IOException as error:
            if file not in str(error):
                raise
            raise OSError(str(error).rpartition(": ")[2]) from None
    return int(rows)
