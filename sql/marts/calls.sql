-- materialized
-- One row per call between applications: a caller, a receiver and an idempotency key, however often it was seen.
-- A call that was tried again is told by its last answer.
with sent as (
    select
        *,
        remote_application as receiver
    from staging.outgoing
    where remote_application is not null
    union all
    select
        outgoing.*,
        answered.receiver_application as receiver
    from staging.outgoing as outgoing
    inner join staging.answered_calls as answered on outgoing.node_id = answered.node_id and outgoing.position = answered.position
    where outgoing.remote_application is null
),

caller_views as (
    select *
    from sent
    qualify row_number() over (
        partition by application, receiver, idempotency_key
        order by
            remote_application is null asc,
            record_started_at desc,
            record_execution_id desc,
            tenant_id desc,
            node_id desc,
            position desc
    ) = 1
),

receiver_views as (
    select *
    from staging.receivers
    qualify row_number() over (
        partition by origin_application, application, origin_key
        order by started_at desc, execution_id desc, tenant_id desc
    ) = 1
)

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
    coalesce(callers.is_failed, receivers.status = 'failed') as is_failed,
    coalesce(callers.started_at, receivers.started_at, callers.record_started_at) as started_at,
    coalesce(epoch_ms(callers.ended_at) - epoch_ms(callers.started_at), receivers.duration_ms) as duration_ms
from caller_views as callers
full outer join receiver_views as receivers
    on
        callers.application = receivers.origin_application
        and callers.receiver = receivers.application
        and callers.idempotency_key = receivers.origin_key
