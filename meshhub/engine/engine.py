"""Runs the files in `sql/`. A relation is built when a query first names it, after the relations that it names.

`staging.x` is `sql/staging/x.sql`, and likewise `facts.x`, `marts.x` and `shards.x`. It is a view, or a table if
its first line says `-- materialized`.
A format's own relations, `<format>.x`, are in `sql/sources/<format>`. The flat tables
(`parts.x`, `loaded.x`, `flat.x`) and `given.x` come from Python. `provide` may also stand in for a file, which is how a
large hub takes a relation from its shards.
Joins run as written, so the smaller side goes on the right.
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
from meshhub.engine.connection import JOINS_AS_PLANNED, coded_failures, joins_as_written
from meshhub.formats.registry import SQL_FORMATS

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Row = TypeVar("Row")

SOURCES = ("database", *(each.name for each in SQL_FORMATS))  # the formats that add to the flat tables by SQL
_SCHEMAS = ("parts", "loaded", "flat", "given", "shards", "staging", "facts", "marts", "unfiltered", *SOURCES)
_RELATION = re.compile(rf"\b(?:from|join) ((?:{'|'.join(_SCHEMAS)})\.\w+)")
_MATERIALIZED = "-- materialized"


@functools.lru_cache(1000)
def _relations_in(sql: str) -> list[str]:
    return _RELATION.findall(sql)


def path_of(relation: str) -> str:
    """Where `sql_text` finds a relation such as `marts.edges`."""
    schema, name = relation.split(".")
    return f"sources/{schema}/{name}" if schema in SOURCES else f"{schema}/{name}"


class Engine:
    """One connection, made when first needed, which threads take in turn. `work_ahead` adds more."""

    def __init__(self, connect: Callable[[], "DuckDBPyConnection"], answers: Answers | None = None) -> None:
        self.answers = answers
        self.blaming: Callable[[], contextlib.AbstractContextManager[None]] = contextlib.nullcontext  # of failures
        self._connect = connect
        self._connection: DuckDBPyConnection | None = None
        self._is_closed = self._is_interactive = False
        self._background: Background | None = None
        self._lock = threading.RLock()
        self._builders: dict[str, Callable[[], object]] = {}
        self._queries: dict[str, str] = {}
        self._built: Once[object] = Once()
        self._answered: Once[Answer] = Once()

    @contextlib.contextmanager
    def connection(self, sql: str = "") -> Iterator["DuckDBPyConnection"]:
        """The connection, for this thread alone, with every relation that `sql` names built."""
        own = self._background and self._background.own_cursor()
        with contextlib.nullcontext() if own else self._lock, self.blaming(), coded_failures():
            if self._is_closed:
                raise UsageError("hub.closed", "this hub is closed: load it again")
            if self._connection is None:
                self._connection = self._connect().execute("".join(f"create schema {each};" for each in _SCHEMAS))
            for relation in _RELATION.findall(sql):
                self._built.get(relation, self._builders.get(relation, functools.partial(self._build, relation)))
            yield own or self._connection

    def _text_of(self, relation: str) -> str:
        """Its SQL, which is empty if Python builds it."""
        return "" if relation in self._builders else self._queries.get(relation) or sql_text(path_of(relation))

    def is_table(self, relation: str) -> bool:
        return self._text_of(relation).startswith(_MATERIALIZED)

    def named_by(self, relation: str) -> list[str]:
        """The relations that its SQL reads."""
        return _relations_in(self._text_of(relation))

    def _build(self, relation: str) -> None:
        text, kind = self._text_of(relation), "table" if self.is_table(relation) else "view"
        as_written = joins_as_written if self._is_interactive else contextlib.nullcontext
        with self.connection(text) as connection, as_written(connection):
            connection.execute(f"create {kind} {relation} as\n{text}")

    def turn_interactive(self) -> None:
        """From now on queries come from a user, so DuckDB orders their joins and the cache keeps no answer."""
        with self.connection() as connection:
            connection.execute(JOINS_AS_PLANNED)
            self._is_interactive, self.answers = True, None

    def remembers(self, query: str) -> bool:
        return bool(self.answers and self.answers.get(query, {}))

    def work_ahead(self, jobs: Iterable[Callable[[], object]], threads: int) -> None:
        """Starts the jobs in the background, since one query at a time leaves cores idle. Each answer is then kept."""
        if self._background:
            return
        with self.connection() as connection:
            self._background = Background(connection, threads)
        for job in jobs:
            self._background.submit(job)

    def provide(self, relation: str, build: Callable[[], object]) -> None:
        """`build` creates the relation, if a query ever names it."""
        self._builders[relation] = build

    def provide_query(self, relation: str, query: str, *, is_materialized: bool = False) -> None:
        """For a relation whose SQL depends on the inputs, and so is in no file."""
        self._queries[relation] = f"{_MATERIALIZED}\n{query}" if is_materialized else query

    def provide_rows(self, name: str, columns: Mapping[str, str], rows: Callable[[], Iterable[Sequence[Any]]]) -> None:
        """Makes `given.<name>` of `rows`, whose values are in the order of `columns`, a map of names to SQL types."""

        def build() -> None:
            # As JSON, which carries any text as a value, and spares a run that only reads the cache Arrow's import.
            by_column = list(zip(*rows(), strict=True)) or [()] * len(columns)
            values = ", ".join(f'unnest(?::json::{kind}[]) as "{column}"' for column, kind in columns.items())
            encoded = [msgspec.json.encode(column).decode() for column in by_column]
            with self.connection() as connection:
                connection.execute(f"create table given.{name} as select {values}", encoded)

        self.provide(f"given.{name}", build)

    def tuples(self, query: str, **parameters: Any) -> list[tuple[Any, ...]]:
        """The rows of `sql/<query>.sql`."""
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
        """Each row's columns as the keyword arguments of `shape`."""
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
