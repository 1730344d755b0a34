-- One row per failed root execution, with what its own record blames: a tool call, else a step, else nothing.
-- `step.failed` only wraps other errors, so it is never a sign that two errors are the same failure.
-- A source that knows the failure's path says so in is_to_blame and error_component, and codes are then not asked.
with failed as (
    select
        node_id,
        application,
        application_version,
        tenant_id,
        user_id,
        execution_id,
        workflow,
        started_at,
        error_component,
        error_dependency
    from staging.executions
    where status = 'failed'
),

errors as (
    select
        node_id,
        source,
        position,
        arg_max(code, depth) as code,
        arg_max_null(message, depth) as message,
        list(code) filter (where code != 'step.failed') as telling_codes
    from flat.errors
    group by node_id, source, position
),

suspects as (
    select
        record_id,
        node_id,
        'tool_call' as source,
        position,
        workflow,
        tool as component,
        coalesce(ended_at, started_at) as ended_at,
        if(error_code is null, 'tool.' || status, null) as status_code,
        idempotency_key,
        remote_application,
        remote_execution_id,
        is_refused,
        is_to_blame
    from staging.tool_calls
    where is_failed or is_to_blame
    union all by name
    select
        record_id,
        node_id,
        'step' as source,
        position,
        workflow,
        component
    from staging.steps
    where error_code is not null
),

weighed as (
    select
        failed.*,
        suspects.source as blamed_source,
        suspects.node_id as blamed_node_id,
        suspects.position as blamed_position,
        suspects.workflow as blamed_workflow,
        suspects.component as blamed_component,
        suspects.ended_at as blamed_ended_at,
        suspects.idempotency_key,
        suspects.remote_application,
        suspects.remote_execution_id,
        suspects.is_refused,
        coalesce(suspects.source = 'tool_call', false) and coalesce(
            suspects.is_to_blame,
            own.telling_codes is null
            or list_has_any(own.telling_codes, coalesce(theirs.telling_codes, [suspects.status_code]))
        ) as is_call,
        coalesce(not list_has_any(own.telling_codes, theirs.telling_codes), false) as was_handled,
        if(is_call, coalesce(theirs.code, suspects.status_code), coalesce(own.code, 'unknown')) as code,
        if(is_call, theirs.message, own.message) as message
    from failed
    left join errors as own on failed.node_id = own.node_id and own.source = 'execution'
    left join suspects on failed.node_id = suspects.record_id
    left join errors as theirs
        on suspects.node_id = theirs.node_id and suspects.source = theirs.source and suspects.position = theirs.position
)

-- Nodes are numbered depth first, so the highest with a failed step is the innermost.
select
    * exclude (blamed_source, blamed_ended_at, was_handled),
    coalesce(blamed_source = 'step', false) as is_step
from weighed
qualify row_number() over (
    partition by node_id
    order by
        is_call desc, is_step desc, was_handled asc, blamed_ended_at desc nulls last,
        blamed_node_id desc, blamed_position desc
) = 1
