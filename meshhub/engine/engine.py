"""Runs the files in `sql/`, and builds each relation when a query first needs it.

The relation `staging.x` is defined by `sql/staging/x.sql`, and likewise `facts.x`, `marts.x` and `shards.x`. A format's
own relation `<format>.x` is defined by `sql/sources/<format>/x.sql`. A relation becomes a view, or a table if its first
line is `-- materialized`. The relations that it reads are built before it.

Some relations have no file: Python provides the flat tables (`parts.x`, `loaded.x`, `flat.x`), `given.x`, and a few
whose SQL depends on the inputs, which `startup.py` lists. `provide` can also replace a file, which is how a large hub
reads a relation from its shards instead of computing it.

A rule for a rare case takes longer to plan than to run. Its file may end its opening comment with a cheap test and its
columns. If the test finds no row, the relation is made empty and its query is never planned:

    -- Empty unless: from otlp.links where is_orphan
    -- Columns: node_id bigint, host_id bigint

A relation is noticed only if its name follows a lower-case `from` or `join` and one space, so write no comma joins.

DuckDB does not reorder our joins, so write the smaller side of a join on the right.
"""

import contextlib
import functools
import re
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from meshhub.common.errors import UsageError
from meshhub.common.sql_files import sql_text
from meshhub.engine.answers import Answer, Answers, answer_of
from meshhub.engine.background import Background, Once
from meshhub.engine.connection import JOINS_AS_PLANNED, coded_failures, joins_as_written, lazy_view
from meshhub.formats.registry import SQL_FORMATS

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Row = TypeVar("Row")

SOURCES = ("database", *(each.name for each in SQL_FORMATS))  # Each has a folder in `sql/sources`.
_SCHEMAS = ("parts", "loaded", "flat", "given", "shards", "staging", "facts", "marts", "unfiltered", *SOURCES)
_RELATION = re.compile(rf"\b(?:from|join) ((?:{'|'.join(_SCHEMAS)})\.\w+)")
_MATERIALIZED = "-- materialized"
_EMPTY_UNLESS = re.compile(r"^-- Empty unless: (.*)\n-- Columns: (.*(?:\n--.*)*)", re.MULTILINE)


@functools.lru_cache(1000)
def _relations_in(sql: str) -> list[str]:
    return _RELATION.findall(sql)


def reading_instead(sql: str, substitutes: Mapping[str, str]) -> str:
    """The same SQL over other relations. Raises `KeyError` if it does not read one that is to be substituted."""
    if unread := substitutes.keys() - set(_relations_in(sql)):
        raise KeyError(*unread)
    return _RELATION.sub(lambda found: found[0].replace(found[1], substitutes.get(found[1], found[1])), sql)


def path_of(relation: str) -> str:
    """The path of a relation's file within `sql/`, without its ending: `marts/edges` for `marts.edges`."""
    schema, name = relation.split(".")
    return f"sources/{schema}/{name}" if schema in SOURCES else f"{schema}/{name}"


class Engine:
    """A DuckDB database, with the relations that have been built in it so far.

    It connects on first use. Threads take turns on the one connection, except those of `work_ahead`, which have their
    own.
    """

    def __init__(self, connect: Callable[[], "DuckDBPyConnection"], answers: Answers | None = None) -> None:
        self.answers = answers
        # This wraps every use of the connection, and may replace DuckDB's error with one that names the input at fault.
        self.diagnose_failures: Callable[[], contextlib.AbstractContextManager[None]] = contextlib.nullcontext
        self._connect = connect
        self._connection: DuckDBPyConnection | None = None
        self._is_closed = self._is_interactive = False
        self._background: Background | None = None
        self._lock = threading.RLock()
        self._builders: dict[str, Callable[[], object]] = {}
        self._queries: dict[str, str] = {}
        self._savers: dict[str, Callable[[str], str | None]] = {}
        self._built: Once[object] = Once()
        self._answered: Once[Answer] = Once()

    @contextlib.contextmanager
    def connection(self, sql: str = "") -> Iterator["DuckDBPyConnection"]:
        """Builds every relation that `sql` reads, and yields a connection that no other thread is using."""
        own = self._background and self._background.own_cursor()
        with contextlib.nullcontext() if own else self._lock, self.diagnose_failures(), coded_failures():
            if self._is_closed:
                raise UsageError("hub.closed", "this hub is closed: load it again")
            if self._connection is None:
                self._connection = self._connect().execute("".join(f"create schema {each};" for each in _SCHEMAS))
            for relation in _RELATION.findall(sql):
                self._built.get(relation, self._builders.get(relation, functools.partial(self._build, relation)))
            yield own or self._connection

    def text_of(self, relation: str) -> str:
        """The SQL that defines a relation, or an empty string if Python builds it."""
        return "" if relation in self._builders else self._queries.get(relation) or sql_text(path_of(relation))

    def is_provided(self, relation: str) -> bool:
        """Whether a function from `provide` makes the relation, as it does for one that shards hold."""
        return relation in self._builders

    def is_table(self, relation: str) -> bool:
        return self.text_of(relation).startswith(_MATERIALIZED)

    def named_by(self, relation: str) -> list[str]:
        """The relations that the SQL of `relation` reads directly."""
        return _relations_in(self.text_of(relation))

    def query_for(self, relation: str) -> str:
        """The SQL that makes a relation, which is a query for no rows if its test `Empty unless` finds none."""
        text = self.text_of(relation)
        if not (found := _EMPTY_UNLESS.search(text)):
            return text
        with self.connection(found[1]) as connection:
            has_rows = connection.execute(f"select 1 from ({found[1]}) limit 1").fetchall()
        return text if has_rows else f"select unnest(null::struct({found[2].replace('--', '')})) where false"

    def _build(self, relation: str) -> None:
        text, is_table = self.query_for(relation), self.is_table(relation)
        as_written = joins_as_written if self._is_interactive else contextlib.nullcontext
        with self.connection(text) as connection, as_written(connection):
            if relation in self._savers and (saved := self._savers[relation](text)):
                text, is_table = saved, False
            connection.execute(f"create table {relation} as\n{text}" if is_table else lazy_view(relation, text))

    def save_with(self, relation: str, save: Callable[[str], str | None]) -> None:
        """Has a relation's rows kept outside DuckDB's memory.

        `save` is given the relation's query, and returns one that reads the saved rows, or None if it saved nothing.
        """
        self._savers[relation] = save

    def turn_interactive(self) -> None:
        """Prepares for a user's own queries: DuckDB may reorder their joins, and no more answers are cached."""
        with self.connection() as connection:
            connection.execute(JOINS_AS_PLANNED)
            self._is_interactive, self.answers = True, None

    def remembers(self, query: str) -> bool:
        """Whether the cache holds the answer to this query, run without parameters."""
        return bool(self.answers and self.answers.get(query, {}))

    def work_ahead(self, jobs: Iterable[Callable[[], object]], threads: int) -> None:
        """Starts jobs in the background, since one query at a time leaves cores idle.

        From then on each query's answer is kept in memory, so that the main thread does not run it a second time.
        """
        if self._background:
            return
        with self.connection() as connection:
            self._background = Background(connection, threads)
        for job in jobs:
            self._background.submit(job)

    def provide(self, relation: str, build: Callable[[], object]) -> None:
        """Registers a function that creates the relation. It is called when a query first needs that relation."""
        self._builders[relation] = build

    def provide_query(self, relation: str, query: str, *, is_materialized: bool = False) -> None:
        """Defines a relation by SQL that depends on the inputs, and so cannot be in a file."""
        self._queries[relation] = f"{_MATERIALIZED}\n{query}" if is_materialized else query

    def provide_rows(self, name: str, columns: Mapping[str, str], rows: Callable[[], Iterable[Sequence[Any]]]) -> None:
        """Defines the table `given.<name>`. `columns` maps names to SQL types, in the order of a row's values."""

        def build() -> None:
            # The rows travel as JSON. That carries any text safely, and avoids the slow import of Arrow.
            by_column = list(zip(*rows(), strict=True)) or [()] * len(columns)
            values = ", ".join(f'unnest(?::json::{kind}[]) as "{column}"' for column, kind in columns.items())
            encoded = [msgspec.json.encode(column).decode() for column in by_column]
            with self.connection() as connection:
                connection.execute(f"create table given.{name} as select {values}", encoded)

        self.provide(f"given.{name}", build)

    def tuples(self, query: str, **parameters: Any) -> list[tuple[Any, ...]]:
        """Runs `sql/<query>.sql` and returns its rows."""
        return self._answer(query, parameters).rows

    def dicts(self, query: str, **parameters: Any) -> list[dict[str, Any]]:
        names, rows = self._answer(query, parameters)
        return [dict(zip(names, row, strict=True)) for row in rows]

    def _answer(self, query: str, parameters: dict[str, Any]) -> Answer:
        if self.answers and (known := self.answers.get(query, parameters)):
            return known
        run = functools.partial(self._run, query, parameters)
        return self._answered.get(f"{query} {parameters}", run) if self._background else run()

    def _run(self, query: str, parameters: dict[str, Any]) -> Answer:
        text = sql_text(query)
        with self.connection(text) as connection:
            answer = answer_of(connection, text, parameters)
        if self.answers:
            self.answers.put(query, parameters, answer)
        return answer

    def rows(self, shape: Callable[..., Row], query: str, **parameters: Any) -> list[Row]:
        """Runs `sql/<query>.sql`, and calls `shape` for each row with the columns as keyword arguments."""
        return [shape(**row) for row in self.dicts(query, **parameters)]

    def close(self) -> None:
        with self._lock:
            if self._background:
                self._background.stop()
            if self.answers:
                self.answers.save()
            if self._connection:
                self._connection.close()
            self._is_closed, self.answers = True, None
            self._builders.clear()
            self._savers.clear()
