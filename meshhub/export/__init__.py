"""`meshhub export`: the public views as a database or as Parquet files."""
