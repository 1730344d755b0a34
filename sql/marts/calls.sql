-- materialized
-- One row per call between applications: a caller, a receiver and an idempotency key, however often it was seen.
select
    coalesce(callers.application, receivers.origin_application) as caller,
    coalesce(callers.receiver, receivers.application) as receiver,
    coalesce(callers.idempotency_key, receivers.origin_key) as idempotency_key,
    coalesce(callers.workflow, receivers.origin_workflow) as workflow,
    coalesce(callers.tool, receivers.origin_tool) as tool,
    coalesce(callers.execution_id, receivers.origin_execution_id) as caller_execution_id,
    coalesce(callers.remote_execution_id, receivers.execution_id) as receiver_execution_id,
    callers.node_id as caller_node_id,
    callers.record_id as caller_record_id,
    receivers.node_id as receiver_id,
    callers.status as caller_status,
    receivers.status as receiver_status,
    coalesce(callers.is_refused, false) as is_refused,
    coalesce(callers.is_foreign, false) as is_foreign,
    coalesce(callers.is_failed, receivers.status = 'failed') as is_failed,
    coalesce(callers.started_at, receivers.started_at, callers.record_started_at) as started_at,
    coalesce(callers.duration_ms, receivers.duration_ms) as duration_ms
from staging.caller_views as callers
full outer join staging.receiver_views as receivers
    on
        callers.application = receivers.origin_application
        and callers.receiver = receivers.application
        and callers.idempotency_key = receivers.origin_key
