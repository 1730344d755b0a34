"""The flat tables that input is parsed into: each column's DuckDB type, and where its values come from.

A node is a record, one of its children, or a span. Nodes are numbered depth first within a block of input, with gaps
between the numbers.
"""

from enum import Enum, auto
from typing import NamedTuple

TEXT, WHOLE, NUMBER, FLAG, TIME = "varchar", "bigint", "double", "boolean", "timestamptz"


class Place(Enum):
    """Fills a column from where its row was found in the input, and not from a JSON field."""

    NODE = auto()  # A new node number.
    POSITION = auto()  # The row's position in its list, from 1.
    KEY = auto()  # The key that the row stands under, in an object with free keys.
    PIECE = auto()  # Which piece of the block it is in. Each piece comes from one file.
    LINE = auto()  # Its line within that piece, from 1.
    BYTE_OFFSET = auto()  # Where its line begins in the file.
    BYTE_LENGTH = auto()


class Above(NamedTuple):
    """Fills a column by copying `column` from the nearest enclosing row that has it (and is in `table`, if given)."""

    column: str
    table: str | None = None


class Depth(NamedTuple):
    """Fills a column with how deep its row lies in the `Nested` shape of this name."""

    name: str


class Column(NamedTuple):
    """A column's DuckDB type and the source of its values.

    A `field` that is a string is a path from the row's JSON object, such as `a.b`. `a.b|c` takes the first that is
    present.
    """

    type: str
    field: str | Place | Above | Depth | None = None


CHILDREN, CAUSES = "children", "causes"
LINE_PLACES = {name: Column(WHOLE, Place[name.upper()]) for name in ("piece", "line", "byte_offset", "byte_length")}

_NODE = {"node": Column(WHOLE, Place.NODE)}
_ITEM = {"node": Column(WHOLE, Above("node")), "position": Column(WHOLE, Place.POSITION)}
_RECORD_NODE = {"record_node": Column(WHOLE, Above("node", "records"))}
# These are copied onto steps, tool calls and costs, so that the largest tables can be summed up without a join.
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
    "spans": {  # One row per span as it was sent. `sql/sources/otlp` derives rows of the other tables from these.
        **_NODE,
        **dict.fromkeys(LINE_PLACES, Column(WHOLE)),
        **dict.fromkeys(("trace_high", "trace_low", "span_id", "parent_span_id"), Column(WHOLE)),  # the ids' bits
        **dict.fromkeys(("started_at", "ended_at"), Column(TIME)),
        **dict.fromkeys(("name", "kind", "scope", "service", "service_version", "environment"), Column(TEXT)),
        "has_remote_parent": Column(FLAG),
        "service_namespace": Column(TEXT),  # empty if it has none, and null in an export that did not keep it
        "links": Column(TEXT),  # Only for a span with no parent. Each link is 48 hex digits, with commas between.
        "sampled_share": Column(NUMBER),  # The share of traces that a sampler kept, if it dropped any.
        "sdk_part": Column(TEXT),  # mcp.client, mcp.handler, a2a.client, a2a.handler, or the outcome of a tool
        "is_housekeeping": Column(FLAG),  # Set only where `http_route` and `path_hashes` could not show it later.
        "path_hashes": Column(TEXT),  # The path of a GET or a HEAD, with each name replaced by its hash.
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
        "unread_keys": Column(TEXT),  # Set if the span may be a model call, but no token usage was found in it.
        "input_hash": Column(WHOLE),
        "decision": Column(TEXT),  # tools:<names>#<hash of their arguments>, or answer:<hash>
        # Each holds key-value pairs, with U+001E between pairs and U+001F before a value. `asked_attributes` are
        # those that `[attributes] keep` asks for.
        **dict.fromkeys(("attributes", "resource_attributes", "asked_attributes"), Column(TEXT)),
        "scores": Column(TEXT),  # as JSON
    },
}

# Columns that only formats such as traces can fill. They are null in the rows that come from AGBoss records.
ADDED_BY_SOURCES = {
    "records": {
        "needs_no_snapshot": FLAG,  # Its application may use a framework that writes no snapshots.
        "error_component": TEXT,  # The component in which its failure began.
        "error_dependency": TEXT,  # The database, queue or outside service in which its failure began.
        "user_id": TEXT,
        "is_internal": FLAG,  # It was called from within its own service, which makes no edge on the map.
    },
    "costs": {"duration_ms": WHOLE},
    "tool_calls": {
        "is_to_blame": FLAG,  # This call caused its execution's failure.
        "is_internal": FLAG,
        "is_tool": FLAG,  # False for a call to another execution that was not made as a tool.
        "is_model_call": FLAG,  # The receiver is a model gateway, and the caller has a step for this call.
        "is_linked": FLAG,  # The receiver took it from a queue, and counts as a separate request.
        "tool_status": TEXT,  # The tool's own outcome, when `status` is that of a call that the tool made.
        "call_duration_ms": WHOLE,  # The duration of that call, when it is only part of the tool's time.
    },
}

# These text columns have few distinct values, and are dictionary-encoded. For the others that would only cost time.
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
    """The column with the start of the record or span that a row came from. Some tables, such as `errors`, lack it."""
    return "record_started_at" if "record_node" in TABLES[table] else "started_at"
