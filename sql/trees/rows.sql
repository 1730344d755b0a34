-- Everything in the trees with these roots: each execution, depth first, with the call that it is under, and the stubs.
with roots as (
    select unnest($root_ids::json::bigint[]) as root_id
),

members as (
    select
        root_id,
        node_id,
        tree_order,
        depth,
        if(depth = 0, null, under_id) as under_id,
        call_position,
        application,
        execution_id,
        tenant_id,
        workflow,
        status,
        spend_usd::double as spend_usd,
        error_code,
        file_number,
        node_id != record_id as is_child,
        record_started_at as started_at,
        record_ended_at as ended_at
    from marts.tree_nodes
    semi join roots using (root_id)
    inner join given.segments using (part, piece)
    union all by name
    select
        root_id,
        tree_order,
        node_id as under_id,
        position as call_position,
        application,
        execution_id,
        reason
    from marts.tree_stubs
    semi join roots using (root_id)
)

select
    members.*,
    outgoing.tool,
    outgoing.idempotency_key,
    outgoing.status as call_status,
    outgoing.started_at as call_started_at,
    outgoing.ended_at as call_ended_at
from staging.outgoing as outgoing
right join members on outgoing.node_id = members.under_id and outgoing.position = members.call_position
order by
    members.node_id is null, members.tree_order, members.call_position, members.application, members.execution_id
