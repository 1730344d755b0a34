"""The speeds to beat: a database reads the hub's fields from `FOLDER/*/*.jsonl` into a table, and does nothing else.

Run as `python baseline.py FOLDER`, or `python baseline.py FOLDER clickhouse`.
"""

import sys
from typing import Any


def _texts(*names: str) -> dict[str, str]:
    return dict.fromkeys(names, "TEXT")


_TOKENS = dict.fromkeys(("inputTokens", "outputTokens", "cacheReadTokens"), "BIGINT")
_TRACE_LINE = {**_texts("caller", "model", "provider", "category", "costSource"), "costUsd": "DOUBLE", **_TOKENS}
_VISIT = {
    "step": {"component": _texts("name", "kind"), "idempotencyKey": "TEXT"},
    **_texts("startedAt", "endedAt"),
    "error": _texts("code"),
}
# A dict stands for an object, and a list for an array of its one item.
COLUMNS: dict[str, Any] = {
    **_texts("kind", "executionId", "rootExecutionId", "threadId", "tenantId", "status", "startedAt", "endedAt"),
    "schema": "INT",
    "error": "JSON",
    "children": "JSON",
    "spend": {"totalUsd": "DOUBLE", **_TOKENS, "trace": [_TRACE_LINE]},
    "application": _texts("name", "version"),
    "workflow": _texts("name", "configHash"),
    "origin": {**_texts("application", "executionId"), "workflow": _texts("name"), "step": _texts("idempotencyKey")},
    "toolCalls": [{**_VISIT, "status": "TEXT", "remote": _texts("application", "executionId")}],
    "steps": [{**_VISIT, **_texts("inputHash", "decision"), "spend": {"totalUsd": "DOUBLE", "calls": "INT"}}],
}


def _duckdb_type(shape: Any) -> str:
    if isinstance(shape, dict):
        return "STRUCT(" + ", ".join(f"{name} {_duckdb_type(each)}" for name, each in shape.items()) + ")"
    return f"{_duckdb_type(shape[0])}[]" if isinstance(shape, list) else shape


def _clickhouse_type(shape: Any) -> str:
    if isinstance(shape, dict):
        return "Tuple(" + ", ".join(f"{name} {_clickhouse_type(each)}" for name, each in shape.items()) + ")"
    return f"Array({_clickhouse_type(shape[0])})" if isinstance(shape, list) else shape.replace("JSON", "TEXT")


def read_with_duckdb(files: str) -> None:
    import duckdb

    columns = {name: _duckdb_type(shape) for name, shape in COLUMNS.items()}
    source = f"read_json(?, format = 'newline_delimited', columns = {columns!r})"
    connection = duckdb.connect(config={"preserve_insertion_order": False})
    connection.execute(f"create table records as select * from {source}", [files])


def read_with_clickhouse(files: str) -> None:
    import chdb

    columns = ", ".join(f"{name} {_clickhouse_type(shape)}" for name, shape in COLUMNS.items())
    source = f"file({{files:String}}, JSONEachRow, '{columns}')"
    chdb.query(f"create table records engine = Memory as select * from {source}", params={"files": files})


if __name__ == "__main__":
    (read_with_clickhouse if sys.argv[2:] == ["clickhouse"] else read_with_duckdb)(f"{sys.argv[1]}/*/*.jsonl")
