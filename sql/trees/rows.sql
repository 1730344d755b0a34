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
        record_ended_at as ended_at,
        if(depth = 0, null, columns('^(tool|idempotency_key|call_status|call_.*_at)$')) as "\1"  -- noqa: RF05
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
        reason,
        tool,
        idempotency_key,
        call_status,
        call_started_at,
        call_ended_at
    from marts.tree_stubs
    semi join roots using (root_id)
)

select * from members
order by node_id is null, tree_order, call_position, application, execution_id
