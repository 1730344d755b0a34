"""The flat tables that a block becomes: each column's DuckDB type, and where its values come from.

A node is a record or one of its children. Their numbers ascend depth first within the block, with gaps.
"""

from enum import Enum, auto
from typing import NamedTuple

TEXT, WHOLE, NUMBER, FLAG, TIME = "varchar", "bigint", "double", "boolean", "timestamptz"


class Place(Enum):
    """Where a row was found."""

    NODE = auto()  # a fresh number
    POSITION = auto()  # from 1, within its list
    KEY = auto()  # within an object that has any keys
    PIECE = auto()
    LINE = auto()  # from 1, within its piece
    BYTE_OFFSET = auto()  # of its line
    BYTE_LENGTH = auto()


class Above(NamedTuple):
    """A copy from the nearest enclosing row that has this column, and is of this table if one is named."""

    column: str
    table: str | None = None


class Depth(NamedTuple):
    """How often the `Nested` of this name was taken on the way to the row."""

    name: str


class Column(NamedTuple):
    """A `field` that is text is a path from the row's object, such as `a.b`, or the first present of `a.b|c`."""

    type: str
    field: str | Place | Above | Depth | None = None


CHILDREN, CAUSES = "children", "causes"
LINE_PLACES = {name: Column(WHOLE, Place[name.upper()]) for name in ("piece", "line", "byte_offset", "byte_length")}

_NODE = {"node": Column(WHOLE, Place.NODE)}
_ITEM = {"node": Column(WHOLE, Above("node")), "position": Column(WHOLE, Place.POSITION)}
_RECORD_NODE = {"record_node": Column(WHOLE, Above("node", "records"))}
# Copied onto steps, tool calls and costs, so that the largest tables can be summed up without a join.
_OWNER = _RECORD_NODE | {
    "record_started_at": Column(TIME, Above("started_at", "records")),
    "application": Column(TEXT, Above("application", "records")),
    "workflow": Column(TEXT, Above("workflow")),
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

RECORD_TABLES: dict[str, dict[str, Column]] = {
    "records": {
        **_EXECUTION,
        **_TIMES,
        **LINE_PLACES,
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
        **_RECORD_NODE,
        "parent_node": Column(WHOLE, Above("node")),
        "depth": Column(WHOLE, Depth(CHILDREN)),  # 1 for a record's own child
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
        "is_mesh": Column(FLAG, "remote.mesh"),  # false for a call to a foreign agent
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
        "node": Column(WHOLE, Above("node")),
        "position": Column(WHOLE, Above("position")),  # of the step or tool call, and 0 for the node's own error
        "source": Column(TEXT),  # execution, step or tool_call
        "depth": Column(WHOLE, Depth(CAUSES)),  # 0 for the error, 1 for its cause
        "code": Column(TEXT, "code"),
        "name": Column(TEXT, "name"),
        "message": Column(TEXT, "message"),
    },
    "pauses": {  # a record's waits for a person, those of its children too
        **_ITEM,
        **_RECORD_NODE,
        "execution_id": Column(TEXT, "executionId"),  # of the record or the child that waited
        "started_at": Column(TIME, "askedAt"),
        "ended_at": Column(TIME, "resolvedAt"),
    },
}

TABLES: dict[str, dict[str, Column]] = RECORD_TABLES | {
    "spans": {  # as they were sent; `sql/sources/otlp` makes rows of the other tables from them
        **_NODE,
        **dict.fromkeys(LINE_PLACES, Column(WHOLE)),
        **dict.fromkeys(("trace_high", "trace_low", "span_id", "parent_span_id"), Column(WHOLE)),  # the ids' bits
        **dict.fromkeys(("started_at", "ended_at"), Column(TIME)),
        **dict.fromkeys(("name", "kind", "scope", "service", "service_version", "environment"), Column(TEXT)),
        "has_remote_parent": Column(FLAG),
        "service_namespace": Column(TEXT),  # empty if it has none, and null in an export that did not keep it
        "links": Column(TEXT),  # of a span with no parent: 48 hex digits for each, with commas between
        "sampled_share": Column(NUMBER),  # of the traces that a sampler kept, if not all
        "sdk_part": Column(TEXT),  # mcp.client, mcp.handler, a2a.client, a2a.handler, or the outcome of a tool
        "is_housekeeping": Column(FLAG),  # for a reason that `http_route` and `path_hashes` cannot show later
        "path_hashes": Column(TEXT),  # of a GET or a HEAD: its path, with a hash in the place of each name
        "role": Column(TEXT),  # model, tool, agent or null
        "is_failed": Column(FLAG),  # null if its status is unset
        **dict.fromkeys(("error_type", "error_message", "http_method", "http_route"), Column(TEXT)),
        "http_status": Column(WHOLE),
        "rpc_code": Column(TEXT),  # grpc.<NAME> or rpc.<number>
        **dict.fromkeys(("peer_service", "peer_target", "peer_host"), Column(TEXT)),  # whom a client says it called
        "peer_kind": Column(TEXT),  # database or queue, if `peer_target` is that and not an RPC service
        "peer_port": Column(WHOLE),
        **dict.fromkeys(("tenant_id", "resource_tenant_id", "thread_id", "resource_thread_id"), Column(TEXT)),
        **dict.fromkeys(("user_id", "resource_user_id"), Column(TEXT)),
        **dict.fromkeys(("run_id", "workflow", "agent", "tool"), Column(TEXT)),
        **dict.fromkeys(("model", "requested_model", "provider", "response_id"), Column(TEXT)),
        **dict.fromkeys(("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens"), Column(WHOLE)),
        "total_tokens": Column(WHOLE),
        "cost_usd": Column(NUMBER),
        "service_tier": Column(TEXT),
        "usage_kind": Column(TEXT),  # own, running, or the last of a running total; null for the usual kind
        "unread_keys": Column(TEXT),  # not null if it has no usage that was read, and yet may be a model call
        "input_hash": Column(WHOLE),
        "decision": Column(TEXT),  # tools:<names>#<hash of their arguments>, or answer:<hash>
        # With U+001E between pairs and U+001F before a value. `asked_attributes` are those of `[attributes] keep`.
        **dict.fromkeys(("attributes", "resource_attributes", "asked_attributes"), Column(TEXT)),
        "scores": Column(TEXT),  # as JSON
    },
}

# What a source may know and a record does not say. These are null in the rows of records.
ADDED_BY_SOURCES = {
    "records": {
        "needs_no_snapshot": FLAG,  # its application may be of a framework that writes none
        "error_component": TEXT,  # where its failure began
        "error_dependency": TEXT,  # the database, queue or outside service that it began with
        "user_id": TEXT,
        "is_internal": FLAG,  # its origin is another execution of the same process or service, which is no edge
    },
    "costs": {"duration_ms": WHOLE},
    "tool_calls": {
        "is_to_blame": FLAG,  # for its execution's failure
        "is_internal": FLAG,
        "is_tool": FLAG,  # false for a call to another execution that is not itself a tool's call
        "is_model_call": FLAG,  # its receiver is a gateway, and the caller has a step for it
        "is_linked": FLAG,  # its receiver took it from a queue, and is a request of its own
        "tool_status": TEXT,  # the tool's own outcome, where `status` is that of the call that it made
        "call_duration_ms": WHOLE,  # of the call that it made, where that is not the whole of the tool's time
    },
}

# Text columns of few distinct values, which are held as dictionaries. For the others, trying one only costs time.
REPETITIVE = [
    "application", "application_version", "workflow", "workflow_version", "config_hash", "status", "tenant_id",
    "component", "kind", "prompt_hash", "graph_node", "tool", "remote_application", "error_code",
    "origin_application", "origin_workflow", "origin_component", "origin_tool",
    "caller", "model", "provider", "category", "cost_source", "source", "code", "name",
    "scope", "service", "service_version", "environment", "role", "error_type", "http_method", "http_route",
    "resource_tenant_id", "agent", "requested_model", "service_namespace", "sdk_part", "rpc_code", "peer_service",
    "peer_target", "peer_host", "peer_kind", "resource_user_id", "service_tier", "usage_kind", "unread_keys",
    "attributes", "resource_attributes",
]  # fmt: skip


def start_column(table: str) -> str:
    """The column that says when the line of a row began, in the tables that have one."""
    return "record_started_at" if "record_node" in TABLES[table] else "started_at"
