-- materialized
-- One row per root execution, with just what the search for changes reads. Times are milliseconds since 1970.
-- Executions with the same `conversation` or `request` may share their luck. The conversation is the thread of the
-- request's root, else the execution's own, else the request itself.
with calling_roots as (
    select
        node_id,
        tenant_id,
        thread_id
    from marts.own_spend
    where
        thread_id is not null
        and node_id in (
            select called.request_id from marts.own_spend as called
            where not called.is_request
        )
)

select
    executions.node_id,
    executions.application,
    executions.application_version,
    executions.workflow,
    epoch_ms(executions.started_at) as started_ms,
    case
        when roots.node_id is not null then hash(roots.tenant_id, roots.thread_id)
        when executions.thread_id is not null then hash(executions.tenant_id, executions.thread_id)
        else hash(executions.request_id)
    end as conversation,
    executions.request_id as request,
    executions.status = 'failed' as is_failed,
    executions.status = 'failed' or executions.duration_ms is not null as is_ended,
    if(executions.duration_ms >= 0, executions.duration_ms, null) as duration_ms,
    -- Whole numbers add up the same in any order. With an unpriced call the spend is not known, and has not fallen.
    -- One of over a million dollars is a fault in the record, and would overflow the sums.
    if(
        executions.unpriced_calls = 0 and abs(executions.own_spend_usd) <= 1000000,
        round(executions.own_spend_usd::double * 1e9),
        null
    )::bigint as nano_usd
from marts.own_spend as executions
left join calling_roots as roots on executions.request_id = roots.node_id
