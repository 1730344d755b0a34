-- materialized
-- One row per execution in a tree, with its root. Within a tree, tree_order runs depth first from 0.
-- A walk through a tree enters and leaves each execution once, and each such move follows one other. Counting the moves
-- before one gives its order and depth. Each round doubles how far back a move has counted, so depth costs little.
with recursive placed as (  -- noqa: PRS
    select
        branches.*,
        if(cycle_roots.node_id is null, branches.under_id, null) as parent_id
    from staging.branches as branches
    left join staging.cycle_roots as cycle_roots on branches.node_id = cycle_roots.node_id
),

-- What is under one execution comes in the order of a tree: its children, then its calls' receivers, oldest first.
siblings as materialized (
    select
        node_id,
        parent_id,
        lag(node_id) over in_order as elder_id,
        lead(node_id) over in_order is null as is_youngest
    from placed
    where parent_id is not null
    window
        in_order as (
            partition by parent_id
            order by call_position nulls first, record_started_at, record_execution_id, application, tenant_id, node_id
        )
),

-- The move that enters an execution has its node_id, and the one that leaves it has ~node_id.
moves (move_id, earlier_id, root_id, entered, depth) using key (move_id) as (
    (
        select
            node_id,
            null::bigint,
            node_id,
            0,
            0
        from placed
        where parent_id is null
        union all
        select
            node_id,
            coalesce(~elder_id, parent_id),
            null,
            1,
            1
        from siblings
        union all
        select
            ~siblings.node_id,
            coalesce(~youngest.node_id, siblings.node_id),
            null,
            0,
            -1
        from siblings
        left join siblings as youngest on siblings.node_id = youngest.parent_id and youngest.is_youngest
    )
    union all
    select
        moves.move_id,
        earlier.earlier_id,
        earlier.root_id,
        moves.entered + earlier.entered,
        moves.depth + earlier.depth
    from moves
    inner join recurring.moves as earlier on moves.earlier_id = earlier.move_id
)

select
    move_id as node_id,
    root_id,
    entered::bigint as tree_order,
    depth::bigint as depth
from moves
where move_id >= 0
