-- materialized
-- One row per timed root execution and part of its duration, along its own critical path. Its rows add up to that
-- duration. A part of the kind `receiver` is what another execution took, which has rows of its own, and `wait` is the
-- rest of such a call. Both are named after the receiver's application.
--
-- Each moment belongs to the piece (a step, a call or a pause) that ends last of those which run then. A piece that
-- lies within such a one is either a part of it, or ran beside it and delayed nothing. Each round settles one level.
-- This is much cheaper than time/critical_paths, which follows a whole request and is asked only for a few.
-- Only a history stores these rows. Otherwise meshhub/changes/explaining/durations.py runs this file on just the
-- executions that are compared, which it puts in the place of the table that `records` reads.
with recursive records as materialized (
    select
        node_id as record_id,
        application,
        coalesce(needs_no_snapshot, false) as is_traced,
        epoch_ms(started_at) as first_ms,
        epoch_ms(ended_at) as last_ms
    from staging.executions
    where duration_ms >= 0
),

receivers as (
    select
        nodes.under_id,
        nodes.call_position,
        nodes.node_id as receiver_id,
        nodes.application,
        epoch_ms(nodes.record_ended_at) - epoch_ms(nodes.record_started_at) as duration_ms
    from marts.tree_nodes as nodes
    semi join records on nodes.node_id = records.record_id
    where nodes.depth > 0 and nodes.call_position is not null and duration_ms >= 0
    qualify row_number() over (
        partition by nodes.under_id, nodes.call_position order by duration_ms desc, nodes.execution_id asc
    ) = 1
),

-- A piece can be part of one with a lower rank.
pieces as (
    select  -- noqa: AM07
        record_id,
        node_id,
        position,
        if(model_calls > 0 or steps.kind in ('agent', 'router'), 'model', 'own') as kind,
        component as name,
        graph_node,
        0 as rank,
        started_at,
        ended_at
    from flat.steps as steps
    union all by name
    select
        calls.record_id,
        calls.node_id,
        calls.position,
        'tool' as kind,
        calls.tool as name,
        calls.graph_node,
        if(calls.is_tool is false, 3, 1) as rank,
        coalesce(sendings.started_at, calls.started_at) as started_at,
        coalesce(sendings.ended_at, calls.ended_at) as ended_at,
        if(calls.is_tool, calls.call_duration_ms, null) as call_ms
    from flat.tool_calls as calls
    left join flat.sendings as sendings on calls.node_id = sendings.record_id and calls.position = sendings.position
    where calls.is_model_call is not true  -- its time is that of its step
    union all by name
    select
        record_id,
        record_id as node_id,
        'dependency' as kind,
        dependency as name,
        3 as rank,
        started_at,
        ended_at
    from flat.sendings
    where dependency is not null
    union all by name
    select
        record_id,
        record_id as node_id,
        'paused' as kind,
        4 as rank,
        started_at,
        ended_at
    from flat.pauses
),

rounds as (
    select  -- noqa: AM07
        pieces.record_id,
        pieces.node_id,
        pieces.position,
        pieces.kind,
        pieces.name,
        pieces.call_ms,
        hash(pieces.node_id, pieces.position, pieces.kind, pieces.name, pieces.started_at) as id,
        -- In a record, steps hold tool calls. Among spans, a tool may hold the model calls of another agent.
        if(records.is_traced and pieces.rank = 0, 3, pieces.rank) as rank,
        if(pieces.graph_node is null, null, hash(pieces.graph_node)) as graph_node,
        greatest(epoch_ms(pieces.started_at), records.first_ms) as start_ms,
        least(epoch_ms(pieces.ended_at), records.last_ms) as end_ms,
        0::ubigint as host_id,
        null::bigint as ms  -- null until the piece is settled
    from pieces
    inner join records on pieces.record_id = records.record_id
    where pieces.ended_at > pieces.started_at and end_ms > start_ms
    union all
    select
        * exclude (free_ms, host) replace (
            if(free_ms > 0, end_ms, least(end_ms, host.until_ms)) as end_ms,
            if(free_ms > 0, host_id, host.id) as host_id,
            if(free_ms > 0, free_ms, null) as ms
        )
    from (
        select
            *,
            last_value(
                if(
                    free_ms > 0,
                    {
                        'id': id, 'node_id': node_id, 'rank': rank, 'graph_node': graph_node,
                        'until_ms': start_ms + free_ms
                    },
                    null
                ) ignore nulls
            ) over (
                partition by record_id, host_id
                order by end_ms desc, start_ms asc, node_id asc, rank asc, position asc, name asc
                rows unbounded preceding
            ) as host
        from (
            select
                *,
                least(
                    end_ms,
                    min(start_ms) over (
                        partition by record_id, host_id
                        order by end_ms desc, start_ms asc, node_id asc, rank asc, position asc, name asc
                        rows between unbounded preceding and 1 preceding
                    )
                ) - start_ms as free_ms
            from rounds
            where ms is null
        ) as measured
    ) as hosted
    where
        free_ms > 0 or (
            start_ms < host.until_ms and case
                when node_id = host.node_id then rank > host.rank and coalesce(graph_node = host.graph_node, true)
                else node_id > host.node_id or kind = 'paused'  -- a child execution runs within its parent's piece
            end
        )
),

held as (
    select
        host_id as id,
        sum(ms)::bigint as ms
    from rounds
    where ms is not null and host_id != 0
    group by host_id
),

-- A receiver has another clock than its call, so only its duration is trusted.
split as materialized (
    select
        settled.record_id,
        settled.kind,
        settled.name,
        receivers.receiver_id,
        receivers.application as receiver,
        receivers.duration_ms as receiver_duration_ms,
        settled.ms - coalesce(held.ms, 0) as piece_ms,
        if(receivers.receiver_id is null, 0, least(piece_ms, settled.call_ms)) as in_call_ms,
        least(in_call_ms, receivers.duration_ms) as receiver_ms
    from rounds as settled
    left join held on settled.id = held.id
    left join
        receivers
        on settled.kind = 'tool' and settled.node_id = receivers.under_id and settled.position = receivers.call_position
    where settled.ms is not null
),

totals as (
    select
        record_id,
        sum(piece_ms)::bigint as ms
    from split
    group by record_id
)

select  -- noqa: AM07
    record_id,
    kind,
    name,
    sum(piece_ms - in_call_ms)::bigint as ms,
    count(*)::int as calls
from split
where piece_ms > in_call_ms
group by all
union all by name
select
    record_id,
    'wait' as kind,
    receiver as name,
    sum(in_call_ms - receiver_ms)::bigint as ms,
    count(*)::int as calls
from split
where receiver_id is not null
group by all
union all by name
select
    record_id,
    'receiver' as kind,
    receiver as name,
    receiver_ms as ms,
    receiver_id,
    receiver_ms / receiver_duration_ms as receiver_share
from split
where receiver_ms > 0
union all by name
select
    records.record_id,
    'own' as kind,
    records.last_ms - records.first_ms - coalesce(totals.ms, 0) as ms,
    1 as calls
from records
left join totals on records.record_id = totals.record_id
