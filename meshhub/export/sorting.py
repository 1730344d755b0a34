"""Puts the rows of an export's tables in order."""

from collections.abc import Sequence
from typing import NamedTuple

from meshhub.engine.engine import Engine
from meshhub.model.tables import REPETITIVE

_MOST_VALUES = 50_000  # A column with this many distinct values is sorted as text, since an enum cannot spill to disk.


class Table(NamedTuple):
    """`rows` is a query. Sorting it by the columns of `key` makes the same inputs give the same table."""

    name: str
    rows: str
    key: Sequence[str] = ()


def sorted_query(table: Table) -> str:
    key = ", ".join(f'"{name}"' for name in table.key)
    return f"from ({table.rows}) order by {key}" if key else table.rows


def sorted_query_with_enums(engine: Engine, table: Table) -> str:
    """A query for the same rows as `sorted_query`, whose sort holds repetitive text as enums.

    A sort copies every text of every row, and a large one writes them all to disk and reads them back. Names such as
    the application's are most of those bytes. Finding their values takes one more pass, which pays only for a large
    table with a cheap query.
    """
    with engine.connection(table.rows) as connection:
        names = [name for name in connection.sql(table.rows).columns if name in REPETITIVE]
        if not names:
            return sorted_query(table)
        # `min` gives the values in order, so that each enum sorts as its text does.
        lists = ", ".join(f'min(distinct "{name}", {_MOST_VALUES}) as "{name}"' for name in names)
        connection.execute(f"create or replace temp table text_values as select {lists} from ({table.rows})")
        [counts] = connection.execute("select coalesce(len(columns(*)), 0) from text_values").fetchall()
        enums = {
            name: f"database.{table.name}_{name}"
            for name, count in zip(names, counts, strict=True)
            if 0 < count < _MOST_VALUES
        }
        for name, enum in enums.items():
            connection.execute(f'create type {enum} as enum (select unnest("{name}") from text_values)')
    encoded = sorted_query(table._replace(rows=_cast(table.rows, enums)))
    return _cast(encoded, dict.fromkeys(enums, "varchar"))


def _cast(query: str, types: dict[str, str]) -> str:
    casts = ", ".join(f'"{name}"::{kind} as "{name}"' for name, kind in types.items())
    return f"select * replace ({casts}) from ({query})" if types else query
