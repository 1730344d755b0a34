"""The DuckDB connection, and the relations that the files in `sql/` define on it."""
