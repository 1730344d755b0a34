"""Where the log is kept: in memory, or in a root folder with a backup.

In a root, `local/` holds the whole log in SQLite, and `substrate/` is the backup. To seal records is to copy them there
as a Parquet file, a segment. The tail is the newest records, which are not sealed yet.
"""
