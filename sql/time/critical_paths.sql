-- One row per timed request, with its duration split along its critical path. $record_ids holds every record of the
-- requests that are wanted; with null all are, and `path` is left out.
-- Unless $parts is null, only those parts are read, as in trees/record_parts.sql.
-- engine/startup.py makes marts.request_times of this file by writing null in place of both parameters.
--
-- Executions, steps, tool calls and pauses are pieces, each inside another. Of the pieces inside one, the path takes
-- that which ended last, then that which ended last before this one began, and so on back. A piece's own time is what
-- those leave of it. Times are in milliseconds.
with recursive records as materialized (
    select
        node_id as record_id,
        application,
        epoch_ms(started_at) as first_ms,
        epoch_ms(started_at) + duration_ms as last_ms
    from marts.own_spend
    where duration_ms >= 0 and ($record_ids is null or node_id in (select unnest($record_ids::json::bigint[])))
),

nodes as (
    select
        record_id,
        record_id as node_id,
        null::bigint as parent_id,
        null::varchar as execution_id
    from records
    union all
    select
        record_id,
        node_id,
        parent_id,
        execution_id
    from flat.children
    where $parts is null or list_position($parts::json::bigint[], part) > 0
),

-- Each execution gets a range of ids for its pieces, so that the pieces need no sort to be numbered. Its own id lies
-- within that range. Its calls come before it, and its pauses and then its steps after it, each by position.
executions as materialized (
    select
        nodes.*,
        records.* exclude (record_id),
        row_number() over (order by nodes.node_id) << 34 as id
    from nodes
    inner join records on nodes.record_id = records.record_id
),

activities as (
    select
        node_id,
        'step' as source,
        position,
        (1::bigint << 32) + position as id_offset,
        if(model_calls > 0, 'model', 'other') as kind,
        component as name,
        started_at,
        ended_at,
        graph_node,
        coalesce(steps.kind not in ('agent', 'router'), true) as can_launch
    from flat.steps as steps
    where $parts is null or list_position($parts::json::bigint[], part) > 0
    union all by name
    select
        node_id,
        'call' as source,
        position,
        position - (1::bigint << 32) as id_offset,
        'tool' as kind,
        tool as name,
        started_at,
        ended_at,
        graph_node,
        remote_application,
        remote_application is null as can_launch
    from flat.tool_calls
    where
        is_model_call is not true  -- its time is that of its step
        and ($parts is null or list_position($parts::json::bigint[], part) > 0)
    union all by name
    select
        coalesce(min(children.node_id), pauses.record_id) as node_id,
        'pause' as source,
        pauses.position,
        1 + pauses.position as id_offset,
        'paused' as kind,
        pauses.started_at,
        pauses.ended_at
    from flat.pauses as pauses
    left join executions as children
        on pauses.record_id = children.record_id and pauses.execution_id = children.execution_id
    group by pauses.record_id, pauses.position, pauses.started_at, pauses.ended_at
),

timed as materialized (
    select
        activities.* exclude (started_at, ended_at, remote_application, id_offset),
        executions.record_id,
        executions.id + activities.id_offset as id,
        executions.id as owner_id,
        coalesce(activities.remote_application, executions.application) as application,
        greatest(epoch_ms(activities.started_at), executions.first_ms) as start_ms,
        least(epoch_ms(activities.ended_at), executions.last_ms) as end_ms
    from activities
    inner join executions on activities.node_id = executions.node_id
    where activities.ended_at > activities.started_at and end_ms > start_ms
),

-- A child execution lasts as long as its pieces do. A receiver lies in the call that started it.
timed_executions as materialized (
    select
        children.record_id,
        children.node_id,
        children.id,
        parents.id as owner_id,
        children.application,
        min(timed.start_ms) as start_ms,
        max(timed.end_ms) as end_ms,
        false as is_request
    from timed
    inner join executions as children on timed.owner_id = children.id and children.parent_id is not null
    left join executions as parents on children.parent_id = parents.node_id
    where timed.node_id != timed.record_id
    group by all
    union all
    select
        roots.record_id,
        roots.node_id,
        roots.id,
        callers.id + coalesce(called.call_position - (1::bigint << 32), 0) as owner_id,
        roots.application,
        roots.first_ms as start_ms,
        roots.last_ms as end_ms,
        called.under_id is null as is_request
    from executions as roots
    left join marts.tree_nodes as called on roots.node_id = called.node_id and called.depth > 0
    left join executions as callers on called.under_id = callers.node_id
    where roots.node_id = roots.record_id
),

pieces as not materialized (
    select * from timed
    union all by name
    select
        *,
        'execution' as source,
        'other' as kind
    from timed_executions
),

-- A piece lies in one that offers a role which it seeks, if that one ran all the while. Else it lies in its execution.
sought as materialized (
    select
        id,
        owner_id,
        start_ms,
        end_ms,
        unnest(seeks) as role,
        generate_subscripts(seeks, 1) as choice
    from (
        select
            *,
            case
                when source = 'execution' then ['launcher']
                when source = 'pause' then ['call', 'step']
                when graph_node is null then ['step']
                else ['node:' || graph_node, 'node:']
            end as seeks
        from pieces
        where source in ('call', 'pause') or (source = 'execution' and node_id != record_id)
    ) as seekers
),

-- Only the roles that are sought are kept, since most executions seek none and sorting them all is slow.
offered as (
    select
        id,
        owner_id,
        start_ms,
        end_ms,
        unnest([
            source, if(source = 'step', 'node:' || coalesce(graph_node, ''), null), if(can_launch, 'launcher', null)
        ]) as role
    from timed
    semi join sought using (owner_id)
    where source != 'pause'
),

meetings as (
    select
        id,
        choice,
        end_ms,
        max(if(choice is null, end_ms, null)) over earlier as host_end_ms,
        arg_max(id, if(choice is null, (end_ms, id), null)) over earlier as host_id
    from (
        select * from offered
        semi join sought using (owner_id, role)
        union all by name
        select * from sought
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
        coalesce(hosts.host_id, pieces.owner_id) as parent_id
    from pieces
    left join hosts on pieces.id = hosts.id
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
        ) as is_clear
    from placed
),

crowded_parents as (
    select parent_id from siblings
    where not is_clear
),

overlapping as materialized (
    select
        id,
        is_clear,
        arg_max(id, (end_ms, -start_ms, -id)) over (
            partition by parent_id order by end_ms
            range between unbounded preceding and end_ms - start_ms preceding  -- noqa: PRS
        ) as previous_id
    from siblings
    semi join crowded_parents using (parent_id)
),

chained (id) as (
    select id from overlapping
    where is_clear
    union
    select overlapping.previous_id
    from chained
    inner join overlapping on chained.id = overlapping.id
    where overlapping.previous_id is not null
),

chains as not materialized (
    select * from siblings
    where is_clear or id in (select id from chained)
),

calls as (
    select id as parent_id from timed
    where source = 'call'
),

-- A receiver has another clock than its call, so only its duration is trusted. Pieces in a call are laid end to end.
links as materialized (
    select
        id,
        parent_id,
        start_ms,
        end_ms - start_ms as ms,
        null::bigint as offset_in_call_ms
    from chains
    anti join calls using (parent_id)
    union all
    select
        id,
        parent_id,
        start_ms,
        end_ms - start_ms as ms,
        (sum(ms) over (partition by parent_id order by end_ms) - ms)::bigint as offset_in_call_ms
    from chains
    semi join calls using (parent_id)
),

-- What a receiver did after its caller gave up is cut off.
on_path (id, parent_id, request_id, start_ms, ms) as (
    select
        id,
        null::bigint,
        record_id,
        start_ms,
        end_ms - start_ms
    from timed_executions
    where is_request
    union all
    select
        links.id,
        links.parent_id,
        on_path.request_id,
        links.start_ms,
        least(links.ms, on_path.ms - coalesce(links.offset_in_call_ms, links.start_ms - on_path.start_ms)) as kept_ms
    from on_path
    inner join links on on_path.id = links.parent_id
    where kept_ms > 0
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

by_application as (
    select
        own_times.request_id,
        pieces.application,
        sum(own_times.ms)::bigint as application_ms,
        sum(if(pieces.kind = 'model', own_times.ms, 0)) as model_ms,
        sum(if(pieces.kind = 'tool', own_times.ms, 0)) as tool_ms,
        sum(if(pieces.kind = 'paused', own_times.ms, 0)) as paused_ms,
        sum(if(pieces.kind = 'other', own_times.ms, 0)) as other_ms,
        list({
            'start_ms': pieces.start_ms,
            'id': pieces.id,
            'record_id': pieces.record_id,
            'node_id': pieces.node_id,
            'call_position': if(pieces.source = 'call', pieces.position, null),
            'kind': pieces.kind,
            'name': pieces.name,
            'ms': own_times.ms
        }) filter (where $record_ids is not null) as path
    from pieces
    inner join own_times on pieces.id = own_times.piece_id
    group by own_times.request_id, pieces.application
)

select
    request_id,
    sum(model_ms)::bigint as model_ms,
    sum(tool_ms)::bigint as tool_ms,
    sum(paused_ms)::bigint as paused_ms,
    sum(other_ms)::bigint as other_ms,
    arg_min(application, (-application_ms, application)) as slowest_application,
    max(application_ms) as slowest_application_ms,
    list_sort(flatten(list(path))) as path
from by_application
group by request_id
