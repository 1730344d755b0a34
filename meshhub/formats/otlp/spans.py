"""Files of traces as a format that the block reader can read: what was scanned of a block becomes `flat.spans`."""

import threading
from typing import TYPE_CHECKING

from meshhub.common import limits
from meshhub.common.sql_files import sql_text
from meshhub.formats.otlp import conventions
from meshhub.formats.otlp.left_out import LEFT_OUT
from meshhub.formats.otlp.span_lines import load_traces
from meshhub.formats.otlp.span_shape import SCANNED_TABLES, TRACES, TRACES_KIND
from meshhub.model.tables import TABLES
from meshhub.scanner.digests import as_signed, digest_of, of_member
from meshhub.scanner.line_format import VALUES, Counts, LineFormat, Tables

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection, DuckDBPyRelation

_of_this_thread = threading.local()


def _spans_of(scanned: Tables, counts: Counts) -> Tables:
    import pyarrow as pa

    from meshhub.scanner.arrow_types import schema_of

    connection = _connection()

    def answer(query: str) -> "DuckDBPyRelation":
        for name, columns in SCANNED_TABLES.items():
            table = scanned.get(name) or pa.Table.from_batches([], schema_of(columns))
            connection.register(name, table.__arrow_c_stream__())  # a table would import pandas, where there is one
        return connection.sql(sql_text(f"sources/otlp/block/{query}"))

    try:
        spans = answer("spans").to_arrow_table()
        connection.register("kept", spans.select(["piece", "bad_figures"]).__arrow_c_stream__())
        for piece, *numbers in answer("counts").fetchall():
            for name, number in zip((VALUES, *LEFT_OUT), numbers, strict=True):
                counts[piece][name] = number
    finally:
        for name in (*SCANNED_TABLES, "kept"):
            connection.unregister(name)
    kept = pa.Table.from_arrays([spans[name] for name in TABLES["spans"]], schema=schema_of(TABLES["spans"]))
    return {"spans": kept} if len(kept) else {}


def _connection() -> "DuckDBPyConnection":
    """This thread's own, in which `macros.sql` and the conventions are defined."""
    import duckdb

    if not hasattr(_of_this_thread, "connection"):
        settings = {"threads": 1, "autoinstall_known_extensions": False, "python_enable_replacements": False}
        connection = duckdb.connect(config={**settings, "temp_directory": ""})
        connection.execute("set timezone = 'UTC'; set enable_progress_bar = false;" + _conventions_as_macros())
        _of_this_thread.connection = connection.execute(sql_text("sources/otlp/block/macros"))
    return _of_this_thread.connection  # type: ignore[no-any-return]


def _conventions_as_macros() -> str:
    attributes = [f"role_{number}" for number in range(len(conventions.ROLES))]
    cases = [
        f"when lower(span.{attribute}) in {list(values)} then '{role}'"
        for attribute, roles in zip(attributes, conventions.ROLES.values(), strict=True)
        for role, values in roles.items()
    ]
    redacted = [
        f"span.first_{side} = {as_signed(of_member(key, digest_of(conventions.REDACTED)))}"
        for side, key in conventions.FIRST_MESSAGES.items()
    ]
    return f"""
        create macro is_redacted(span) as {" or ".join(redacted)};
        create macro role_of(span) as case {" ".join(cases)}
            when coalesce({", ".join(f"span.{each}" for each in attributes)}) is not null then 'other' end;
        create macro asked_of(span) as [{", ".join(f"span.asked_{n}" for n in range(conventions.TOOLS_ASKED))}];
        create macro named(name) as nullif(nullif(name, ''), '{conventions.UNNAMED_AGENT}');
        create macro largest_number() as {limits.LARGEST_NUMBER};
    """


SPANS = LineFormat(TRACES_KIND, TRACES, SCANNED_TABLES, load_traces, finish=_spans_of)
