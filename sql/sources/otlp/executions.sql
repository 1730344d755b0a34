-- materialized
-- One row per execution, with the tenant, thread and user of its caller where it has none, or as its record names it.
with recursive own as not materialized (
    select
        starts.start_id,
        starts.caller_span_id,
        coalesce(recorded.tenant_id, starts.tenant_id) as tenant_id,
        coalesce(recorded.thread_id, starts.thread_id) as thread_id,
        starts.user_id
    from otlp.starts as starts
    left join otlp.recorded_runs as recorded on starts.start_id = recorded.start_id
),

callers as materialized (
    select
        own.start_id,
        places.start_id as caller_id,
        own.tenant_id,
        own.thread_id,
        own.user_id
    from otlp.places as places
    inner join own on places.node_id = own.caller_span_id
),

inherited as (
    select
        start_id,
        null::bigint as caller_id,
        0 as hops,
        tenant_id,
        thread_id,
        user_id
    from own
    where caller_span_id is null
    union all
    select
        callers.start_id,
        callers.caller_id,
        inherited.hops + 1 as hops,
        coalesce(callers.tenant_id, inherited.tenant_id) as tenant_id,
        coalesce(callers.thread_id, inherited.thread_id) as thread_id,
        coalesce(callers.user_id, inherited.user_id) as user_id
    from inherited
    inner join callers on inherited.start_id = callers.caller_id
)

select
    starts.* exclude (run_id, http_status) replace (
        coalesce(recorded.application, starts.application) as application,
        coalesce(recorded.execution_id, starts.execution_id) as execution_id,
        coalesce(recorded.workflow, starts.workflow) as workflow,
        coalesce(recorded.started_at, starts.started_at) as started_at,
        coalesce(inherited.tenant_id, 'default') as tenant_id,
        inherited.thread_id as thread_id,
        inherited.user_id as user_id
    ),
    inherited.caller_id,
    inherited.hops,
    recorded.record_id,
    recorded.origin_key as recorded_key
from otlp.starts as starts
inner join inherited on starts.start_id = inherited.start_id
left join otlp.recorded_runs as recorded on starts.start_id = recorded.start_id
