"""The flat tables that a block becomes: each column's DuckDB type, and the field of the record that it holds.

A node is a record or one of its children, numbered depth first within the block. A column without a field is
worked out while flattening.
"""

from typing import NamedTuple

TEXT, WHOLE, NUMBER, FLAG, TIME = "varchar", "bigint", "double", "boolean", "timestamptz"


class Column(NamedTuple):
    type: str
    field: str | None = None


_NODE = {"node": Column(WHOLE)}
_ITEM = _NODE | {"position": Column(WHOLE)}  # from 1, within its list
# Copied onto steps, tool calls and costs, so that the largest tables can be summed up without a join.
_OWNER = {
    "record_node": Column(WHOLE),
    "record_started_at": Column(TIME),
    "application": Column(TEXT),
    "workflow": Column(TEXT),
}
_TIMES = {"started_at": Column(TIME, "startedAt"), "ended_at": Column(TIME, "endedAt")}
_OUTCOME = {
    "spend_usd": Column(NUMBER, "spend.totalUsd"),
    "model_calls": Column(WHOLE, "spend.calls"),
    "input_tokens": Column(WHOLE, "spend.inputTokens"),
    "output_tokens": Column(WHOLE, "spend.outputTokens"),
    "cache_read_tokens": Column(WHOLE, "spend.cacheReadTokens"),
    "error_code": Column(TEXT, "error.code"),
}
_EXECUTION = _NODE | {
    "execution_id": Column(TEXT, "executionId"),
    "workflow": Column(TEXT, "workflow.name"),
    "status": Column(TEXT, "status"),
    **_OUTCOME,
}

TABLES: dict[str, dict[str, Column]] = {
    "records": {
        **_EXECUTION,
        **_TIMES,
        "piece": Column(WHOLE),
        "line": Column(WHOLE),  # from 1, within its piece
        "byte_offset": Column(WHOLE),
        "byte_length": Column(WHOLE),
        "root_execution_id": Column(TEXT, "rootExecutionId"),
        "tenant_id": Column(TEXT, "tenantId"),
        "thread_id": Column(TEXT, "threadId"),
        "application": Column(TEXT, "application.name"),
        "application_version": Column(TEXT, "application.version"),
        "workflow_version": Column(TEXT, "workflow.version"),
        "config_hash": Column(TEXT, "workflow.configHash"),
        "origin_application": Column(TEXT, "origin.application"),
        "origin_execution_id": Column(TEXT, "origin.executionId"),
        "origin_root_execution_id": Column(TEXT, "origin.rootExecutionId"),
        "origin_hops": Column(WHOLE, "origin.hops"),
        "origin_workflow": Column(TEXT, "origin.workflow.name"),
        "origin_key": Column(TEXT, "origin.step.idempotencyKey"),
        "origin_component": Column(TEXT, "origin.step.component"),
        "origin_tool": Column(TEXT, "origin.step.tool"),
    },
    "children": {
        **_EXECUTION,
        "record_node": Column(WHOLE),
        "parent_node": Column(WHOLE),
        "depth": Column(WHOLE),  # 1 for a record's own child
    },
    "steps": {
        **_ITEM,
        **_OWNER,
        **_TIMES,
        **_OUTCOME,
        "component": Column(TEXT, "step.component.name"),
        "kind": Column(TEXT, "step.component.kind"),
        "prompt_hash": Column(TEXT, "step.component.promptHash"),
        "graph_node": Column(TEXT, "step.nodeId"),
        "visit_number": Column(WHOLE, "step.visitNumber"),
        "input_hash": Column(TEXT, "inputHash"),
        "decision": Column(TEXT, "decision"),
    },
    "tool_calls": {
        **_ITEM,
        **_OWNER,
        **_TIMES,
        "tool": Column(TEXT, "step.component.name"),
        "idempotency_key": Column(TEXT, "step.idempotencyKey"),
        "graph_node": Column(TEXT, "step.nodeId"),
        "status": Column(TEXT, "status"),
        "error_code": Column(TEXT, "error.code"),
        "remote_application": Column(TEXT, "remote.application"),
        "remote_execution_id": Column(TEXT, "remote.executionId"),
        "is_refused": Column(FLAG, "remote.refused"),
    },
    "costs": {  # the lines of a record's own `spend.trace`
        **_ITEM,
        **_OWNER,
        "caller": Column(TEXT, "caller"),
        "model": Column(TEXT, "model"),
        "provider": Column(TEXT, "provider"),
        "category": Column(TEXT, "category"),
        "cost_source": Column(TEXT, "costSource"),
        "input_tokens": Column(WHOLE, "inputTokens"),
        "output_tokens": Column(WHOLE, "outputTokens"),
        "cache_read_tokens": Column(WHOLE, "cacheReadTokens"),
        "cost_usd": Column(NUMBER, "costUsd"),
    },
    "errors": {
        **_ITEM,  # the position of the step or tool call, and 0 for the node's own error
        "source": Column(TEXT),  # execution, step or tool_call
        "depth": Column(WHOLE),  # 0 for the error, 1 for its cause
        "code": Column(TEXT),
        "name": Column(TEXT),
        "message": Column(TEXT),
    },
}
