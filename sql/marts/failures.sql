-- materialized
-- One row per failed root execution, with its root cause. cause_id is the record at which the way down ends.
-- cause_kind is `own`, `tool` (a local one), `refused`, or `call` (its receiver was too slow, or is not in the inputs).
with blame as (
    select * from staging.blame
),

answers as (
    -- A call that was tried again has one key, and its receiver may hang under an earlier try.
    select
        blame.node_id,
        receivers.node_id as receiver_id,
        receivers.application,
        receivers.workflow,
        receivers.status = 'failed' and receivers.depth > 0 as is_followed  -- at depth 0 it would close a cycle
    from marts.tree_nodes as receivers
    inner join staging.answered_calls as answered on receivers.node_id = answered.receiver_id
    inner join blame on answered.node_id = blame.blamed_node_id and answered.idempotency_key = blame.idempotency_key
    where
        blame.is_call and (
            answered.position = blame.blamed_position
            or blame.remote_application is null
            or (blame.remote_application = receivers.application and blame.remote_execution_id = receivers.execution_id)
        )
    qualify row_number() over (
        partition by blame.node_id
        order by
            is_followed desc,
            receivers.record_started_at desc,
            receivers.execution_id desc,
            receivers.application desc,
            receivers.tenant_id desc
    ) = 1
),

links as (
    select
        blame.*,
        coalesce(places.root_id, blame.node_id) as request_id,
        places.tree_order,
        above.node_id is null as is_first,
        below.is_followed is not true as is_last,
        if(blame.is_call, coalesce(blame.remote_application, below.application), null) as receiver,
        if(below.application = receiver, below.workflow, null) as receiver_workflow
    from staging.tree_places as places
    right join blame on places.node_id = blame.node_id
    left join answers as below on blame.node_id = below.node_id
    left join answers as above on blame.node_id = above.receiver_id and above.is_followed
),

-- A failure leads to at most one below it, and from at most one above, so the ways down are chains. Depth first they
-- nest like brackets: a chain's end is the next end at its level. That finds it without recursion, however long.
nested as (
    select
        node_id,
        request_id,
        tree_order,
        is_last,
        is_last::int + sum(is_first::int - is_last::int) over (partition by request_id order by tree_order) as level
    from links
),

ends as (
    select
        node_id,
        last_value(if(is_last, node_id, null) ignore nulls)
            over (partition by request_id, level order by tree_order desc) as cause_id
    from nested
)

select
    failed.node_id,
    failed.request_id,
    failed.node_id = failed.request_id as is_request,
    failed.application,
    failed.application_version,
    failed.tenant_id,
    failed.user_id,
    failed.execution_id,
    failed.workflow,
    failed.started_at,
    ends.cause_id,
    coalesce(cause.receiver, cause.application) as cause_application,
    cause.code as cause_code,
    case
        when cause.receiver is not null then cause.receiver_workflow
        when cause.is_call or cause.is_step then cause.blamed_workflow
        else cause.workflow
    end as cause_workflow,
    case
        when cause.is_call then if(cause.receiver is null, cause.blamed_component, null)
        else coalesce(cause.error_component, if(cause.is_step, cause.blamed_component, null))
    end as cause_component,
    case
        when not cause.is_call then 'own'
        when cause.receiver is null then 'tool'
        when cause.is_refused then 'refused'
        else 'call'
    end as cause_kind,
    cause.error_dependency as cause_dependency,
    cause.message as cause_message,
    cause.application as cause_seen_by,
    cause.tenant_id as cause_tenant_id,
    cause.execution_id as cause_execution_id,
    if(cause.is_call, cause.blamed_component, null) as cause_tool,
    if(cause.is_call or cause.is_step, cause.blamed_node_id, cause.node_id) as cause_node_id,
    if(cause.is_call, cause.blamed_position, null) as cause_call_position
from links as failed
inner join ends on failed.node_id = ends.node_id
inner join links as cause on ends.cause_id = cause.node_id
