"""The speed to beat: DuckDB reads the hub's fields from `FOLDER/*/*.jsonl` into a table, and does nothing else."""

import sys

import duckdb


def _struct(**fields: str) -> str:
    return "STRUCT(" + ", ".join(f"{name} {kind}" for name, kind in fields.items()) + ")"


def _texts(*names: str) -> dict[str, str]:
    return dict.fromkeys(names, "TEXT")


_TOKENS = dict.fromkeys(("inputTokens", "outputTokens", "cacheReadTokens"), "BIGINT")
_TRACE_LINE = _struct(**_texts("caller", "model", "provider", "category", "costSource"), costUsd="DOUBLE", **_TOKENS)
_VISIT = {
    "step": _struct(component=_struct(name="TEXT", kind="TEXT"), idempotencyKey="TEXT"),
    **_texts("startedAt", "endedAt"),
    "error": _struct(code="TEXT"),
}
COLUMNS = {
    **_texts("kind", "executionId", "rootExecutionId", "threadId", "tenantId", "status", "startedAt", "endedAt"),
    "schema": "INT",
    "error": "JSON",
    "children": "JSON",
    "spend": _struct(totalUsd="DOUBLE", **_TOKENS, trace=f"{_TRACE_LINE}[]"),
    "application": _struct(name="TEXT", version="TEXT"),
    "workflow": _struct(name="TEXT", configHash="TEXT"),
    "origin": _struct(
        **_texts("application", "executionId"), workflow=_struct(name="TEXT"), step=_struct(idempotencyKey="TEXT")
    ),
    "toolCalls": _struct(**_VISIT, status="TEXT", remote=_struct(application="TEXT", executionId="TEXT")) + "[]",
    "steps": _struct(**_VISIT, inputHash="TEXT", decision="TEXT", spend=_struct(totalUsd="DOUBLE", calls="INT")) + "[]",
}

if __name__ == "__main__":
    connection = duckdb.connect(config={"preserve_insertion_order": False})
    source = f"read_json(?, format = 'newline_delimited', columns = {COLUMNS!r})"
    connection.execute(f"create table records as select * from {source}", [f"{sys.argv[1]}/*/*.jsonl"])
