"""Finds the files in `sql/`."""

import functools
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# The folder is inside the package once that is installed, and beside the package in a checkout.
SQL_FOLDER = _PACKAGE / "sql" if (_PACKAGE / "sql").is_dir() else _PACKAGE.parent / "sql"


@functools.cache
def sql_text(path: str) -> str:
    """Reads a file in `sql/`. `path` has no ending, as in `marts/edges`."""
    return (SQL_FOLDER / f"{path}.sql").read_text("utf-8")
