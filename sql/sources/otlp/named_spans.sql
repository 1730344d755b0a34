-- materialized
-- One row per call of a tool, and per agent span that has a name.
-- A tool with no status failed if the last of its parts did: a tool span of the same name, or its outcome.
with parts as (
    select
        tool_id as node_id,
        arg_max_null(is_failed, (ended_at, span_id)) as is_failed
    from otlp.placed_spans
    where is_part_of_tool
    group by tool_id
)

select
    spans.node_id,
    spans.start_id,
    spans.depth,
    spans.span_id,
    spans.role = 'tool' as is_tool,
    if(spans.role = 'tool', spans.tool, spans.agent) as name,
    spans.started_at,
    spans.ended_at,
    coalesce(spans.is_failed, parts.is_failed) as is_failed
from otlp.placed_spans as spans
left join parts on spans.node_id = parts.node_id
where not spans.is_part_of_tool and (spans.role = 'tool' or (spans.role = 'agent' and spans.agent is not null))
