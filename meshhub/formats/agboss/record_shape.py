"""The fields of an execution record that are read. This one shape leads both the fast and the careful parser."""

from meshhub.common import limits
from meshhub.scanner.shapes import FLAG, NUMBER, TEXT, TIME, WHOLE, Maybe, Nested, Shape

RECORD_KIND = "agboss.execution-record"
RECORD_SCHEMA = 1
CHILDREN = "children"
CAUSES = "causes"

_Fields = dict[str, Shape]

_ERROR: _Fields = {"code": TEXT, "name": Maybe(TEXT), "message": Maybe(TEXT)}
_ERROR["cause"] = Maybe(Nested(_ERROR, CAUSES, limits.CAUSE_DEPTH))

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
# Text and not TIME, because the writer may have masked these as personal data.
_MASKABLE_TIMES: _Fields = {"startedAt": Maybe(TEXT), "endedAt": Maybe(TEXT)}
_STEP: _Fields = {
    "step": {
        "component": {"name": TEXT, "kind": TEXT, "promptHash": Maybe(TEXT)},
        "nodeId": Maybe(TEXT),
        "visitNumber": Maybe(WHOLE),
    },
    "inputHash": TEXT,
    "decision": Maybe(TEXT),
    "spend": _SPEND | {"calls": WHOLE},
    "error": Maybe(_ERROR),
    **_MASKABLE_TIMES,
}
_TOOL_CALL: _Fields = {
    "step": {"component": {"name": TEXT}, "idempotencyKey": TEXT, "nodeId": Maybe(TEXT)},
    "status": TEXT,
    "error": Maybe(_ERROR),
    "remote": Maybe({"application": TEXT, "executionId": TEXT, "refused": Maybe(FLAG)}),
    **_MASKABLE_TIMES,
}
_CHILD: _Fields = {
    "executionId": TEXT,
    "workflow": {"name": TEXT},
    "status": TEXT,
    "spend": _SPEND,
    "error": Maybe(_ERROR),
    "steps": [_STEP],
    "toolCalls": [_TOOL_CALL],
}
_CHILD["children"] = [Nested(_CHILD, CHILDREN, limits.CHILD_DEPTH)]

_ORIGIN: _Fields = {
    "application": TEXT,
    "executionId": TEXT,
    "rootExecutionId": Maybe(TEXT),
    "hops": Maybe(WHOLE),
    "workflow": {"name": TEXT},
    "step": {"idempotencyKey": TEXT, "component": Maybe(TEXT), "tool": Maybe(TEXT)},
}

# In the order in which faults are named.
RECORD: _Fields = {
    "kind": TEXT,
    "schema": WHOLE,
    "executionId": TEXT,
    "rootExecutionId": TEXT,
    "tenantId": TEXT,
    "threadId": Maybe(TEXT),
    "application": {"name": TEXT, "version": Maybe(TEXT)},
    "workflow": {"name": TEXT, "version": Maybe(TEXT), "configHash": Maybe(TEXT)},
    "status": TEXT,
    "startedAt": TIME,
    "endedAt": Maybe(TIME),
    "spend": _SPEND | {"trace": Maybe([_TRACE_LINE])},
    "error": Maybe(_ERROR),
    "origin": Maybe(_ORIGIN),
    "steps": [_STEP],
    "toolCalls": [_TOOL_CALL],
    "children": _CHILD["children"],
}
