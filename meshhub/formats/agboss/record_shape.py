"""The fields of an execution record that are read. Every parser of records is driven by this one shape."""

from meshhub.common import limits
from meshhub.model.tables import CAUSES, CHILDREN
from meshhub.scanner.shapes import (
    FLAG,
    MASKABLE_TIME,
    NUMBER,
    TEXT,
    TIME,
    WHOLE,
    Exactly,
    Lenient,
    Maybe,
    Nested,
    Rows,
    Shape,
)

RECORD_KIND = "agboss.execution-record"
RECORD_SCHEMA = 1

_Fields = dict[str, Shape]


def _error(**constants: str | int) -> Shape:
    error = Rows("errors", {"code": TEXT, "name": Maybe(TEXT), "message": Maybe(TEXT)}, **constants)
    error["cause"] = Maybe(Nested(error, CAUSES, limits.CAUSE_DEPTH))
    return Maybe(error)


_OWN_ERROR = _error(source="execution", position=0)
_SPEND: _Fields = {
    "totalUsd": NUMBER,
    "calls": Maybe(WHOLE),
    "inputTokens": Maybe(WHOLE),
    "outputTokens": Maybe(WHOLE),
    "cacheReadTokens": Maybe(WHOLE),
}
_TRACE_LINE: _Fields = {
    "caller": TEXT,
    "model": TEXT,
    "provider": Maybe(TEXT),
    "category": Maybe(TEXT),
    "costSource": Maybe(TEXT),
    "inputTokens": WHOLE,
    "outputTokens": WHOLE,
    "cacheReadTokens": Maybe(WHOLE),
    "costUsd": NUMBER,
}
# The writer may have masked these as personal data.
_MASKABLE_TIMES: _Fields = {"startedAt": Maybe(MASKABLE_TIME), "endedAt": Maybe(MASKABLE_TIME)}
_STEP: _Fields = {
    "step": {
        "component": {"name": TEXT, "kind": TEXT, "promptHash": Maybe(TEXT)},
        "nodeId": Maybe(TEXT),
        "visitNumber": Maybe(WHOLE),
    },
    "inputHash": TEXT,
    "decision": Maybe(TEXT),
    "spend": _SPEND | {"calls": WHOLE},
    "error": _error(source="step"),
    **_MASKABLE_TIMES,
}
_TOOL_CALL: _Fields = {
    "step": {"component": {"name": TEXT}, "idempotencyKey": TEXT, "nodeId": Maybe(TEXT)},
    "status": TEXT,
    "error": _error(source="tool_call"),
    "remote": Maybe({"application": TEXT, "executionId": TEXT, "refused": Maybe(FLAG), "mesh": Lenient(FLAG)}),
    **_MASKABLE_TIMES,
}
_PAUSE: _Fields = {"executionId": Lenient(TEXT), "askedAt": Lenient(TIME), "resolvedAt": Lenient(TIME)}
_WORK: _Fields = {"steps": [Rows("steps", _STEP)], "toolCalls": [Rows("tool_calls", _TOOL_CALL)]}
_CHILD = Rows(
    "children",
    {"executionId": TEXT, "workflow": {"name": TEXT}, "status": TEXT, "spend": _SPEND, "error": _OWN_ERROR, **_WORK},
)
_CHILD["children"] = [Nested(_CHILD, CHILDREN, limits.CHILD_DEPTH)]

_ORIGIN: _Fields = {
    "application": TEXT,
    "executionId": TEXT,
    "rootExecutionId": Maybe(TEXT),
    "hops": Maybe(WHOLE),
    "workflow": {"name": TEXT},
    "step": {"idempotencyKey": TEXT, "component": Maybe(TEXT), "tool": Maybe(TEXT)},
}

# Faults are reported in this order. A field that an earlier release did not read is `Lenient`, so that a record which
# loaded then still loads.
_RECORD: _Fields = {
    "kind": Exactly(RECORD_KIND),
    "schema": Exactly(RECORD_SCHEMA),
    "executionId": TEXT,
    "rootExecutionId": TEXT,
    "tenantId": TEXT,
    "threadId": Maybe(TEXT),
    "application": {"name": TEXT, "version": Maybe(TEXT)},
    "workflow": {"name": TEXT, "version": Maybe(TEXT), "configHash": Maybe(TEXT)},
    "status": TEXT,
    "startedAt": TIME,
    "endedAt": Maybe(TIME),
    "spend": _SPEND | {"trace": Maybe([Rows("costs", _TRACE_LINE)])},
    "error": _OWN_ERROR,
    "origin": Maybe(_ORIGIN),
    **_WORK,
    "children": _CHILD["children"],
    "pauses": Lenient([Rows("pauses", _PAUSE)]),
}
RECORD = Rows("records", _RECORD)
