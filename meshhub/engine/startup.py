"""Sets up an engine: its flat tables, the rows given from Python, and the relations that Python helps to make."""

from collections.abc import Sequence
from functools import partial

from meshhub.common.sql_files import sql_text
from meshhub.engine.answers import Answers
from meshhub.engine.connection import Room, connect
from meshhub.engine.dimensions import provide_dimensions
from meshhub.engine.engine import Engine
from meshhub.engine.exports import Exports, attach_exports
from meshhub.engine.parts import Parts, provide_parts, with_rows_of_formats
from meshhub.formats.contract import Given
from meshhub.formats.registry import SQL_FORMATS


def start_engine(
    parts: Parts,
    formats: Sequence[str],
    given: Given,
    room: Room,
    exports: Exports = (),
    answers: Answers | None = None,
    schema_of_parts: str = "loaded",
) -> Engine:
    """Makes an engine over the parts. Neither `parts` nor `given` is read until a query needs it."""
    engine = Engine(partial(connect, room), answers)
    attach_exports(engine, exports)
    provide_parts(engine, parts, exports, formats, schema_of_parts)
    provide_dimensions(engine, formats, has_conditions="conditions" in given and bool(given["conditions"][1]))
    for name, (columns, _) in given.items():
        engine.provide_rows(name, columns, partial(_rows_of, given, name))
    for each in SQL_FORMATS:
        each.provide(engine)
    calls = with_rows_of_formats(["facts.dependency_calls"], formats, "dependency_calls")
    engine.provide_query("marts.dependency_calls", calls)
    # This query finds the critical paths of chosen requests. A view cannot take parameters, so null selects all.
    paths = sql_text("time/critical_paths").replace("$record_ids", "null").replace("$parts", "null")
    engine.provide_query("marts.request_times", f"select * exclude (path) from (\n{paths}\n)", is_materialized=True)
    return engine


def _rows_of(given: Given, name: str) -> Sequence[Sequence[object]]:
    return given[name][1]
