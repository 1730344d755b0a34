-- One row per timed request, with its duration split along its critical path. $record_ids holds every record of the
-- requests that are wanted; with null all are, and `path` is left out.
--
-- Executions, steps, tool calls and pauses are pieces, each inside another. Of the pieces inside one, the path takes
-- that which ended last, then that which ended last before this one began, and so on back. A piece's own time is what
-- those leave of it. Times are in milliseconds.
with recursive records as materialized (
    select
        node_id as record_id,
        application,
        epoch_ms(started_at) as first_ms,
        epoch_ms(ended_at) as last_ms
    from staging.executions
    where duration_ms >= 0 and ($record_ids is null or node_id in (select unnest($record_ids::json::bigint[])))
),

children as materialized (
    select
        children.*,
        records.application
    from flat.children as children
    inner join records on children.record_id = records.record_id
),

-- A piece lies in one that offers a role which it seeks, if that one ran all the while. Else it lies in its execution.
activities as (
    select
        record_id,
        node_id,
        'step' as source,
        position,
        if(model_calls > 0, 'model', 'other') as kind,
        component as name,
        started_at,
        ended_at,
        ['step', 'node:' || coalesce(graph_node, '')]
        || if(steps.kind in ('agent', 'router'), [], ['launcher']) as offers
    from flat.steps as steps
    semi join records using (record_id)
    union all by name
    select
        record_id,
        node_id,
        'call' as source,
        position,
        'tool' as kind,
        tool as name,
        started_at,
        ended_at,
        remote_application,
        if(remote_application is null, ['call', 'launcher'], ['call']) as offers,
        if(graph_node is null, ['step'], ['node:' || graph_node, 'node:']) as seeks
    from flat.tool_calls
    semi join records using (record_id)
    where is_model_call is not true  -- its time is that of its step
    union all by name
    select
        pauses.record_id,
        coalesce(min(children.node_id), pauses.record_id) as node_id,
        'pause' as source,
        pauses.position,
        'paused' as kind,
        pauses.started_at,
        pauses.ended_at,
        ['call', 'step'] as seeks
    from flat.pauses as pauses
    left join children on pauses.record_id = children.record_id and pauses.execution_id = children.execution_id
    group by pauses.record_id, pauses.position, pauses.started_at, pauses.ended_at
),

timed as materialized (
    select
        activities.* exclude (started_at, ended_at, remote_application),
        activities.node_id as owner_id,
        coalesce(activities.remote_application, records.application) as application,
        greatest(epoch_ms(activities.started_at), records.first_ms) as start_ms,
        least(epoch_ms(activities.ended_at), records.last_ms) as end_ms
    from activities
    inner join records on activities.record_id = records.record_id
    where activities.ended_at > activities.started_at and end_ms > start_ms
),

pieces as materialized (
    select
        *,
        row_number() over (order by node_id, source, position) as id
    from (
        select * from timed
        union all by name
        select
            children.record_id,
            children.node_id,
            'execution' as source,
            'other' as kind,
            children.parent_id as owner_id,
            children.application,
            min(timed.start_ms) as start_ms,
            max(timed.end_ms) as end_ms,
            ['launcher'] as seeks
        from timed
        inner join children on timed.node_id = children.node_id
        group by children.record_id, children.node_id, children.parent_id, children.application
        union all by name
        select
            records.record_id,
            records.record_id as node_id,
            'execution' as source,
            'other' as kind,
            called.under_id as owner_id,
            called.call_position,
            records.application,
            records.first_ms as start_ms,
            records.last_ms as end_ms
        from records
        left join marts.tree_nodes as called on records.record_id = called.node_id and called.depth > 0
    ) as every_kind
),

meetings as (
    select
        id,
        role,
        choice,
        start_ms,
        end_ms,
        max(if(choice is null, end_ms, null)) over earlier as host_end_ms,
        arg_max(id, if(choice is null, (end_ms, id), null)) over earlier as host_id
    from (
        select
            *,
            unnest(offers) as role,
            null as choice
        from pieces
        union all
        select
            *,
            unnest(seeks) as role,
            generate_subscripts(seeks, 1) as choice
        from pieces
    ) as roles
    window earlier as (partition by owner_id, role order by start_ms, choice nulls first rows unbounded preceding)
),

hosts as (
    select
        id,
        arg_min(host_id, choice) as host_id
    from meetings
    where choice is not null and host_end_ms >= end_ms
    group by id
),

placed as (
    select
        pieces.id,
        pieces.start_ms,
        pieces.end_ms,
        coalesce(hosts.host_id, owners.id) as parent_id
    from pieces
    left join hosts on pieces.id = hosts.id
    left join pieces as owners
        on
            pieces.owner_id = owners.node_id
            and if(pieces.call_position is null, 'execution', 'call') = owners.source
            and coalesce(pieces.call_position, 0) = coalesce(owners.position, 0)
    where parent_id is not null and pieces.end_ms > pieces.start_ms
),

-- A piece that ends while no later one runs is surely on its parent's chain, so only overlaps need to be walked.
siblings as materialized (
    select
        *,
        coalesce(
            min(start_ms) over (
                partition by parent_id order by end_ms asc, start_ms desc, id desc
                rows between 1 following and unbounded following
            ) >= end_ms,
            true
        ) as is_clear,
        arg_max(id, (end_ms, -start_ms, -id)) over (
            partition by parent_id order by end_ms
            range between unbounded preceding and end_ms - start_ms preceding  -- noqa: PRS
        ) as previous_id
    from placed
),

chained (id) as (
    select id from siblings
    where is_clear
    union
    select siblings.previous_id
    from chained
    inner join siblings on chained.id = siblings.id
    where siblings.previous_id is not null
),

-- A receiver has another clock than its call, so only its duration is trusted.
links as materialized (
    select
        siblings.id,
        siblings.parent_id,
        siblings.end_ms - siblings.start_ms as ms,
        if(
            parents.source = 'call',
            sum(ms) over (partition by siblings.parent_id order by siblings.end_ms) - ms,
            siblings.start_ms - parents.start_ms
        )::bigint as offset_ms
    from siblings
    semi join chained on siblings.id = chained.id
    inner join pieces as parents on siblings.parent_id = parents.id
),

-- What a receiver did after its caller gave up is cut off.
on_path (id, parent_id, request_id, ms) as (
    select
        id,
        null::bigint,
        record_id,
        end_ms - start_ms
    from pieces
    where owner_id is null
    union all
    select
        links.id,
        links.parent_id,
        on_path.request_id,
        least(links.ms, on_path.ms - links.offset_ms)
    from on_path
    inner join links on on_path.id = links.parent_id
    where on_path.ms > links.offset_ms
),

own_times as (
    select
        request_id,
        piece_id,
        sum(ms)::bigint as ms
    from (
        select
            request_id,
            unnest([id, parent_id]) as piece_id,
            unnest([ms, -ms]) as ms
        from on_path
    ) as gains_and_losses
    group by request_id, piece_id
),

stretches as (
    select
        pieces.*,
        own_times.request_id,
        own_times.ms,
        sum(own_times.ms) over (partition by own_times.request_id, pieces.application)::bigint as application_ms
    from pieces
    inner join own_times on pieces.id = own_times.piece_id
)

select
    request_id,
    sum(if(kind = 'model', ms, 0))::bigint as model_ms,
    sum(if(kind = 'tool', ms, 0))::bigint as tool_ms,
    sum(if(kind = 'paused', ms, 0))::bigint as paused_ms,
    sum(if(kind = 'other', ms, 0))::bigint as other_ms,
    arg_min(application, (-application_ms, application)) as slowest_application,
    max(application_ms) as slowest_application_ms,
    list_sort(list(
        {
            'start_ms': start_ms,
            'id': id,
            'record_id': record_id,
            'node_id': node_id,
            'call_position': if(source = 'call', position, null),
            'kind': kind,
            'name': name,
            'ms': ms
        }
    ) filter (where $record_ids is not null)) as path
from stretches
group by request_id
