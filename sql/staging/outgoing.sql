-- materialized
-- One row per tool call that may have left its application: it has a remote, or a receiver names it and its execution.
with tool_calls as (
    select *
    from staging.tool_calls
    where
        remote_application is not null
        or idempotency_key in (select receivers.origin_key from staging.receivers as receivers)
)

select
    tool_calls.node_id,
    tool_calls.position,
    tool_calls.record_id,
    tool_calls.record_started_at,
    nodes.record_execution_id,
    tool_calls.application,
    nodes.tenant_id,
    nodes.execution_id,
    tool_calls.workflow,
    tool_calls.tool,
    tool_calls.idempotency_key,
    tool_calls.status,
    tool_calls.started_at,
    tool_calls.ended_at,
    tool_calls.remote_application,
    tool_calls.remote_execution_id,
    tool_calls.is_refused,
    tool_calls.is_failed,
    tool_calls.is_linked,
    tool_calls.is_mesh is false as is_foreign,
    coalesce(tool_calls.call_duration_ms, epoch_ms(tool_calls.ended_at) - epoch_ms(tool_calls.started_at))
        as duration_ms,
    coalesce(tool_calls.is_internal, false) as is_internal
from staging.nodes as nodes
inner join tool_calls on nodes.node_id = tool_calls.node_id
where
    tool_calls.remote_application is not null
    or hash(nodes.execution_id, tool_calls.idempotency_key) in (
        select hash(receivers.origin_execution_id, receivers.origin_key) from staging.receivers as receivers
    )
