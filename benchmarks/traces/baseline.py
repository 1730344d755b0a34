"""The speed to beat: DuckDB reads the same fields from `FOLDER/*/*.jsonl` into a row a span, and does nothing else."""

import sys

import duckdb

_VALUE = "STRUCT(stringValue TEXT, intValue BIGINT, doubleValue DOUBLE, boolValue BOOLEAN)"
_ATTRIBUTES = f"attributes STRUCT(key TEXT, value {_VALUE})[]"
_SPAN = f"""STRUCT(
    traceId TEXT, spanId TEXT, parentSpanId TEXT, flags INT, name TEXT, kind INT,
    startTimeUnixNano BIGINT, endTimeUnixNano BIGINT, status STRUCT(code INT, message TEXT),
    {_ATTRIBUTES}, events STRUCT(name TEXT, {_ATTRIBUTES})[]
)"""
_RESOURCE = f"STRUCT(resource STRUCT({_ATTRIBUTES}), scopeSpans STRUCT(scope STRUCT(name TEXT), spans {_SPAN}[])[])"
QUERY = f"""
    create table spans as
    with resources as (
        select unnest(resourceSpans, max_depth := 2)
        from read_json($files, format = 'newline_delimited', columns = {{'resourceSpans': '{_RESOURCE}[]'}})
    ),
    scopes as (select resource, unnest(scopeSpans, max_depth := 2) from resources)
    select resource, scope, unnest(spans, max_depth := 2) from scopes
"""

if __name__ == "__main__":
    duckdb.connect(config={"preserve_insertion_order": False}).execute(QUERY, {"files": f"{sys.argv[1]}/*/*.jsonl"})
