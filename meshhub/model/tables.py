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
    "spans": {  # as they were sent; `sql/sources/otlp` makes rows of the other tables from them
        **_NODE,
        **dict.fromkeys(("piece", "line", "byte_offset", "byte_length"), Column(WHOLE)),  # of its line
        **dict.fromkeys(("trace_high", "trace_low", "span_id", "parent_span_id"), Column(WHOLE)),  # the ids' bits
        **dict.fromkeys(("started_at", "ended_at"), Column(TIME)),
        **dict.fromkeys(("name", "kind", "scope", "service", "service_version", "environment"), Column(TEXT)),
        "has_remote_parent": Column(FLAG),
        "role": Column(TEXT),  # model, tool, agent or null
        "is_failed": Column(FLAG),  # null if its status is unset
        **dict.fromkeys(("error_type", "error_message", "http_method", "http_route"), Column(TEXT)),
        "http_status": Column(WHOLE),
        **dict.fromkeys(("tenant_id", "resource_tenant_id", "thread_id", "resource_thread_id"), Column(TEXT)),
        **dict.fromkeys(("run_id", "workflow", "agent", "tool", "model", "provider", "response_id"), Column(TEXT)),
        **dict.fromkeys(("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens"), Column(WHOLE)),
        "cost_usd": Column(NUMBER),
        **dict.fromkeys(("input_hash", "answer_hash"), Column(WHOLE)),
        "tools_asked": Column(TEXT),
    },
}

# What a source may know and a record does not say. These are null in the rows of records.
ADDED_BY_SOURCES = {
    "records": {
        "error_component": TEXT,  # where its failure began
        "is_internal": FLAG,  # its origin is another execution of the same process or service, which is no edge
    },
    "tool_calls": {
        "is_to_blame": FLAG,  # for its execution's failure
        "is_internal": FLAG,
        "is_tool": FLAG,  # false for a call to another execution that is not itself a tool's call
        "tool_status": TEXT,  # the tool's own outcome, where `status` is that of the call that it made
    },
}
