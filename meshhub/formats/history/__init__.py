"""The folder that `meshhub ingest` writes: Parquet files that never change, and numbered manifests that list them."""
