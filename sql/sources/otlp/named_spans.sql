-- materialized
-- One row per call of a tool, and per agent span that has a name.
-- A tool with no status failed if the last of its inner spans did: a tool span of the same name, or its outcome.
with found as materialized (
    select
        node_id,
        start_id,
        depth,
        span_id,
        role is distinct from 'agent' as is_tool,
        if(is_tool, tool, agent) as name,
        if(is_tool, nullif(coalesce(tool_id, 0), node_id), null) as outer_id,
        started_at,
        ended_at,
        is_failed
    from otlp.placed_spans
    where role = 'tool' or (role = 'agent' and agent is not null) or sdk_part = 'outcome'
),

inner_outcomes as (
    select
        outer_id as node_id,
        arg_max_null(is_failed, (ended_at, span_id)) as is_failed
    from found
    where outer_id is not null
    group by outer_id
)

select found.* exclude (outer_id) replace (coalesce(found.is_failed, inner_outcomes.is_failed) as is_failed)
from found
left join inner_outcomes on found.node_id = inner_outcomes.node_id
where found.outer_id is null
