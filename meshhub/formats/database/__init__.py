"""Reads what `meshhub export` wrote, a DuckDB database or a folder of Parquet files, as an input."""
