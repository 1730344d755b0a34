"""Runs users' SQL on the public views. A query pays only for the views that its text names.

Every view is in the catalog from the start, with its columns and comments, but as an outline that raises if it is
read. Naming it puts the real one in its place, along with the tables that it needs.
"""

import functools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import Any

import duckdb

from meshhub.common.errors import UsageError, unreadable
from meshhub.dataset import Dataset
from meshhub.engine.connection import literal
from meshhub.formats.contract import SqlFormat
from meshhub.views.catalog import FORMAT_OF_VIEW, RAW_RECORDS, View, public_views
from meshhub.views.declared import ROWS
from meshhub.views.failures import QUERY_FAILED, query_failures
from meshhub.views.frames import query_with

Parameters = Sequence[Any] | Mapping[str, Any] | None

_WORD = re.compile(r"\b(as +)?(\w+)")
# These reach views without naming them, or could roll back the making of one.
_NEEDS_EVERY_VIEW = re.compile(
    r"\b(?:query_table|query|json_execute_serialized_sql)\s*\(|\b(?:export|from)\s+database\b"
    r"|(?:^|;)\s*(?:begin|start|use)\b",
    re.MULTILINE,
)
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_ACKNOWLEDGEMENTS = (["Count"], ["Success"])


class Database:
    def __init__(self, dataset: Dataset, *, is_interactive: bool = True) -> None:
        """Without `is_interactive` no user's query will follow, so joins are still run in the order written."""
        self._dataset = dataset
        self._real: set[str] = set()
        if is_interactive:
            dataset.engine.turn_interactive()
        names = [source.name for source in dataset.sources]
        dataset.engine.provide_rows(
            "file_names", {"file_number": "bigint", "file": "varchar"}, lambda: enumerate(names)
        )
        dataset.engine.provide("given.raw_lines", self._create_raw_lines)
        for each in dataset.formats:
            dataset.engine.provide(f"given.{each.name}_raw_rows", functools.partial(self._create_raw_rows, each))
        for name in ROWS:
            columns = {column.name: column.type for column in public_views()[name].columns}
            # The other views are narrowed by their rows, but a forecast is made for the applications in focus.
            source = dataset if name == "forecast" else dataset.whole
            dataset.engine.provide_rows(
                f"public_{name}", columns, functools.partial(_rows, source, name, list(columns))
            )
        for view in public_views().values():
            refusal = f"error({literal(f'name {view.name} in the text of a query given to sql() before you read it')})"
            values = ", ".join(f'{refusal}::{column.type} as "{column.name}"' for column in view.columns)
            with dataset.engine.connection() as connection:
                connection.execute(_definition(view, f"select {values} where {refusal}"))

    def sql(
        self, query: str, parameters: Parameters = None, frames: Mapping[str, Any] | None = None
    ) -> duckdb.DuckDBPyRelation:
        """The last statement's result. `frames` are the user's own tables, by name."""
        with query_failures():
            self._prepare_for(query)
            with self._dataset.engine.connection() as connection:
                text = _without_ending(query)
                result: duckdb.DuckDBPyRelation | None = (
                    query_with(connection, text, parameters, frames)
                    if frames
                    else connection.sql(text, params=parameters)
                )
        if result is None:
            raise no_statement()
        return result

    def results(self, script: str, *, only_last: bool = False) -> Iterator[duckdb.DuckDBPyRelation]:
        """Runs the statements in turn, and gives the result of each that has one. Read it before taking the next."""
        with query_failures():
            self._prepare_for(script)
            with self._dataset.engine.connection() as connection:
                statements = connection.extract_statements(script)
        if not statements:
            raise no_statement()
        for number, statement in enumerate(statements, 1):
            with query_failures(), self._dataset.engine.connection() as connection:
                result = connection.sql(_without_ending(statement.query))
                is_acknowledgement = statement.type != duckdb.StatementType.SELECT and (
                    result is None or result.columns in _ACKNOWLEDGEMENTS
                )
            if not is_acknowledgement and (number == len(statements) or not only_last):
                yield result

    def prepare(self, names: Iterable[str]) -> None:
        """Replaces the outlines of these views with their real queries, and builds the tables that those read."""
        for name in names:
            own_format = FORMAT_OF_VIEW.get(name)
            if name == RAW_RECORDS or (own_format and name == own_format.raw_view):
                self._refuse_changed_files()
            view = public_views()[name]
            query = view.query if self._dataset.focus.applications is None else view.focused_query
            if own_format and own_format not in self._dataset.formats:  # spares planning all that is behind it
                query = "select " + ", ".join(f'null as "{each.name}"' for each in view.columns) + " where false"
            with self._dataset.engine.connection(query) as connection:
                if name not in self._real:
                    values = ", ".join(f'"{each.name}"::{each.type} as "{each.name}"' for each in view.columns)
                    connection.execute(_definition(view, f"select {values} from (\n{query}\n)"))
                    self._real.add(name)

    def _prepare_for(self, query: str) -> None:
        if _NOT_TEXT.search(query):
            raise UsageError(QUERY_FAILED, "the query holds a zero byte, or bytes that are not UTF-8")
        text = query.lower()
        words = {word for is_alias, word in _WORD.findall(text) if not is_alias}
        self.prepare(public_views() if _NEEDS_EVERY_VIEW.search(text) else sorted(words & public_views().keys()))

    def _refuse_changed_files(self) -> None:
        reading = self._dataset.reading
        for source in reading.sources:
            if source not in reading.documents and not source.export_form and source.has_changed():
                raise unreadable(source.name, "it has changed since it was loaded")

    def _create_raw_lines(self) -> None:
        from meshhub.views.raw_lines import create_raw_lines

        index = self._dataset.scratch_folder / f"lines-{id(self)}.parquet"
        create_raw_lines(self._dataset.engine, self._dataset.sources, index)

    def _create_raw_rows(self, own_format: SqlFormat) -> None:
        from meshhub.views.raw_lines import create_raw_rows

        index = self._dataset.scratch_folder / f"{own_format.name}-{id(self)}.parquet"
        create_raw_rows(self._dataset.engine, self._dataset.sources, index, own_format)


def no_statement() -> UsageError:
    return UsageError("usage.missing-argument", "the query is empty")


def _without_ending(query: str) -> str:
    """DuckDB cannot build on a relation whose text has a comment after its last semicolon."""
    encoded = query.encode()
    end = len(encoded)
    for start, kind in reversed(duckdb.tokenize(query)):
        if encoded.startswith(b";", start):
            end = start
        elif kind != duckdb.token_type.comment:
            break
    return encoded[:end].decode()


def _rows(dataset: Dataset, name: str, columns: list[str]) -> Iterator[tuple[Any, ...]]:
    return map(itemgetter(*columns), ROWS[name](dataset))


def _definition(view: View, query: str) -> str:
    relation = f"memory.main.{view.name}"
    return f"create or replace view {relation} as {query};{view.comment_statements('view', relation)}"
