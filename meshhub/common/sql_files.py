"""Finds the files in `sql/`."""

import functools
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# An install has it inside the package, and a checkout beside it.
SQL_FOLDER = _PACKAGE / "sql" if (_PACKAGE / "sql").is_dir() else _PACKAGE.parent / "sql"


@functools.cache
def sql_text(path: str) -> str:
    """`path` is like `marts/edges`."""
    return (SQL_FOLDER / f"{path}.sql").read_text("utf-8")
