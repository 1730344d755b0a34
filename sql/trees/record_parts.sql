-- One row per child, step, tool call and pause of the wanted records, and per model call among their cost lines.
-- node_id is the record or the child that it is part of. Times are in microseconds.
-- Only the files in $parts are read, as in spans.sql.
with wanted as materialized (
    select unnest($record_ids::json::bigint[]) as record_id
),

children as materialized (
    select * from flat.children
    semi join wanted using (record_id)
    where $parts is null or list_position($parts::json::bigint[], part) > 0
),

errors as (
    select
        node_id,
        source,
        position,
        arg_max(code, depth) as error_code,
        arg_max(message, depth) as error_message
    from flat.errors
    where
        source != 'execution'
        and ($parts is null or list_position($parts::json::bigint[], part) > 0)
        and node_id in (
            select wanted.record_id from wanted
            union all
            select children.node_id from children
        )
    group by node_id, source, position
),

parts as (
    select
        'child' as source,
        record_id,
        node_id,
        0 as position,
        parent_id,
        execution_id,
        workflow as name,
        status,
        error_code,
        spend_usd
    from children
    union all by name
    select
        'step' as source,
        component as name,
        columns('^(record_id|node_id|position|kind|graph_node|decision|.*ed_at|spend_usd|model_calls|.*_tokens)$')
    from flat.steps
    semi join wanted using (record_id)
    where $parts is null or list_position($parts::json::bigint[], part) > 0
    union all by name
    select
        'tool_call' as source,
        tool as name,
        columns('^(record_id|node_id|position|graph_node|status|started_at|ended_at)$')
    from flat.tool_calls
    semi join wanted using (record_id)
    where $parts is null or list_position($parts::json::bigint[], part) > 0
    union all by name
    select
        'pause' as source,
        columns('^(record_id|node_id|position|execution_id|started_at|ended_at)$')
    from flat.pauses
    semi join wanted using (record_id)
    where $parts is null or list_position($parts::json::bigint[], part) > 0
    union all by name
    select
        'cost' as source,
        record_id,
        node_id,
        position,
        caller as name,
        nullif(model, 'unknown') as model,
        cost_source in ('unpriced', 'unknown') as is_unpriced
    from flat.costs
    semi join wanted using (record_id)
    where cost_source is distinct from 'tool' and ($parts is null or list_position($parts::json::bigint[], part) > 0)
)

select
    parts.* exclude (error_code, record_started_at, started_at, ended_at),
    epoch_us(parts.started_at) as start_us,
    epoch_us(parts.ended_at) as end_us,
    coalesce(errors.error_code, parts.error_code) as error_code,
    errors.error_message
from parts
left join errors using (node_id, source, position)
order by parts.record_id, parts.source, parts.node_id, parts.position
