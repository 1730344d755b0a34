"""The `history_*` tables of an export, which hold what is needed to read it as an input.

They are the flat tables themselves, so an export is read like one large part, with nothing to convert. `piece` numbers
the rows of `history_files`, and `line` counts from the start of that file.
"""

from meshhub.model.tables import TABLES, TEXT, WHOLE

EXPORT_KIND = "meshhub.export"
FORMAT_VERSION = 1  # The version of an export's views. Adding a view or a column does not change it.
# Raise this whenever these tables gain anything. An older release then refuses the export, and cannot drop it.
HISTORY_VERSION = 3

PREFIX = "history_"
PARQUET_MARKER = "hub_info.parquet"
PLACE_IN_FILE = ("byte_offset", "byte_length")  # These are not exported, since the file may be gone.

Columns = dict[str, str]  # Maps a column's name to its DuckDB type.

FLAT_TABLES: dict[str, Columns] = {
    PREFIX + table: {name: column.type for name, column in columns.items() if name not in PLACE_IN_FILE}
    for table, columns in TABLES.items()
}
OWN_TABLES: dict[str, Columns] = {
    "history_info": {"history_version": WHOLE, "narrowed_to": TEXT, "executions": WHOLE, "flat_rows": WHOLE},
    "history_files": {"piece": WHOLE, "file": TEXT},
    "history_documents": {"position": WHOLE, "kind": TEXT, "content": TEXT},
}
# This table has one row of JSON, and exists from history version 3 on.
SETTINGS_TABLE: dict[str, Columns] = {"history_settings": {"settings": TEXT}}
HISTORY_TABLES = FLAT_TABLES | OWN_TABLES | SETTINGS_TABLE
