-- materialized
-- One row per tool span and per agent span that has a name.
select
    node_id,
    start_id,
    depth,
    span_id,
    role = 'tool' as is_tool,
    if(role = 'tool', tool, agent) as name,
    started_at,
    ended_at,
    is_failed
from otlp.placed_spans
where role = 'tool' or (role = 'agent' and agent is not null)
