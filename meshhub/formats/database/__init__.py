"""What `meshhub export` wrote, as an input: a DuckDB database or a folder of Parquet files."""
