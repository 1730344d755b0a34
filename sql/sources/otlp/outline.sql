-- One row per span that counts, with what the rules made of it and its own row does not say. It is narrow, so that a
-- large hub can keep it for each shard, and draw any request's waterfall without resolving its spans again.
--   parent_id: the span to draw it under. A client's span that only its time ties to a tool goes under that tool.
--   model_position, call_positions: its rows among its execution's steps and costs, and among its tool calls.
--   ends_failure: no failed span lies further down its path. is_cause: that path is why its execution failed.
with sendings as (
    select
        spans.node_id,
        min(spans.tool_id) filter (where spans.is_client and spans.tool_above_id is null) as enclosing_tool_id,
        min(spans.dependency) as dependency,
        list(actions.position order by actions.position) filter (where actions.position is not null) as call_positions
    from otlp.call_spans as spans
    left join otlp.actions as actions on spans.call_id = actions.call_id
    group by spans.node_id
),

failures as (
    select
        failures.node_id,
        failures.code,
        failures.is_last,
        bool_or(tops.node_id is not null) over (partition by failures.path_id) as fails_execution
    from otlp.failures as failures
    left join otlp.failed_tops as tops on failures.node_id = tops.node_id
)

select
    places.node_id,
    places.start_id,
    coalesce(nullif(sendings.enclosing_tool_id, places.node_id), places.parent_id) as parent_id,
    places.is_part_of_tool,
    model_calls.position as model_position,
    sendings.call_positions,
    sendings.dependency,
    if(failures.node_id is null, null, coalesce(failures.code, 'unknown')) as error_code,
    failures.is_last as ends_failure,
    failures.is_last and failures.fails_execution as is_cause
from otlp.places as places
left join otlp.model_calls as model_calls on places.node_id = model_calls.node_id
left join sendings on places.node_id = sendings.node_id
left join failures on places.node_id = failures.node_id
