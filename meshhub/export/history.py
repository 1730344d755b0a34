"""The queries that fill an export's `history_*` tables, which are what meshhub reads when it is an input."""

import json
from collections.abc import Iterator
from functools import partial

from meshhub.dataset import Dataset
from meshhub.engine.connection import literal
from meshhub.engine.engine import Engine
from meshhub.export.sorting import Table
from meshhub.formats.database.documents import Content, rows_of
from meshhub.formats.database.layout import FLAT_TABLES, HISTORY_VERSION, OWN_TABLES, PREFIX, Columns
from meshhub.formats.registry import SQL_FORMATS
from meshhub.model.inputs import chosen_by

COMMENT = "Kept so that meshhub can read this export as an input. Its layout is meshhub's own: query the other tables."

_NUMBERS = ("node", "record_node", "parent_node")
_PLACES = {"piece": "places.kept_piece", "line": "places.lines_before + flat.line"}


def history_tables(dataset: Dataset) -> Iterator[Table]:
    """The flat tables are not sorted. Only meshhub reads them, and their node numbers say all that an order could."""
    dataset.engine.provide("database.format_rows", partial(_create_format_rows, dataset.engine))
    for name, columns in FLAT_TABLES.items():
        yield Table(name, _flat_rows(name.removeprefix(PREFIX), columns))
    snapshots = (each for each in dataset.reading.snapshots if dataset.reports_on(each.name))
    documents: list[Content] = [*snapshots, *dataset.eval_runs, *dataset.interfaces]
    dataset.engine.provide_rows("documents", OWN_TABLES["history_documents"], lambda: rows_of(documents))
    yield Table("history_documents", "from given.documents", ["position"])
    yield Table("history_files", "from database.files", ["piece"])
    settings = json.dumps(dataset.settings.config.lasting, sort_keys=True)
    yield Table("history_settings", f"select {literal(settings)} as settings")
    narrowing = literal(words) if (words := chosen_by(dataset.settings)) else "null"
    flat_rows = " + ".join(f"(select count(*) from {_numbered(name.removeprefix(PREFIX))})" for name in FLAT_TABLES)
    values = (HISTORY_VERSION, narrowing, "(select count(*) from database.executions)", flat_rows)
    about = zip(values, OWN_TABLES["history_info"].items(), strict=True)
    yield Table("history_info", "select " + ", ".join(f"({value})::{kind} as {name}" for value, (name, kind) in about))


def _flat_rows(table: str, columns: Columns) -> str:
    """A query for the rows to keep of one flat table, with nodes, files and lines renumbered for the export."""
    changed = {name: f"numbers.{name}" for name in _NUMBERS} | _PLACES
    values = ", ".join(f'({changed.get(name, "flat." + name)})::{kind} as "{name}"' for name, kind in columns.items())
    places = (
        "inner join database.places as places on flat.part = places.part and flat.piece = places.piece"
        if "piece" in columns
        else ""
    )
    return f"select {values} from {_numbered(table)} {places}"


def _numbered(table: str) -> str:
    numbers = next((f"{each.name}.exported" for each in SQL_FORMATS if each.table == table), "database.numbers")
    return f"loaded.{table} as flat inner join {numbers} as numbers using (node_id)"


def _create_format_rows(engine: Engine) -> None:
    """Creates a view of the part and piece of each row that is exported from a format's own table, such as spans."""
    query = " union all ".join(f"select part, piece from {each.name}.exported" for each in SQL_FORMATS)
    with engine.connection(query) as connection:
        connection.execute(f"create view database.format_rows as {query}")
