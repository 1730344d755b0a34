"""Whatever stops a user's query becomes a coded error, in DuckDB's own words where the query is at fault."""

import contextlib
import re
from collections.abc import Iterator

import duckdb

from meshhub.common.errors import InputError, UsageError
from meshhub.engine.connection import coded_failures

QUERY_FAILED = "hub.query"

# An error raised while DuckDB reads `raw_records` comes back as text inside one of DuckDB's.
_UNREADABLE_INPUT = re.compile(r"\[(hub\.input-unreadable)\] (.*?)\. Detail: Python", re.DOTALL)


@contextlib.contextmanager
def query_failures() -> Iterator[None]:
    try:
        with coded_failures():
            yield
    except duckdb.Error as error:
        if found := _UNREADABLE_INPUT.search(str(error)):
            raise InputError(*found.groups()) from None
        raise UsageError(QUERY_FAILED, str(error).strip()) from error


@contextlib.contextmanager
def streaming_failures() -> Iterator[None]:
    """For taking a batch from an Arrow reader, which passes DuckDB's errors on as an `OSError` with their text."""
    with query_failures():
        try:
            yield
        except OSError as error:
            kinds = {
                "Out of Memory": duckdb.OutOfMemoryException,
                "IO": duckdb.IOException,
                "INTERRUPT": duckdb.InterruptException,
            }
            raise kinds.get(str(error).partition(" Error: ")[0], duckdb.Error)(str(error)) from None
