-- materialized
-- One row per report of a model call: a model span, or any other span that has usage while nothing below it has.
with sums as materialized (
    select distinct sum_id as node_id
    from otlp.places
    where has_usage and sum_id is not null
)

select
    spans.node_id,
    spans.start_id,
    coalesce(spans.agent_id, spans.start_id) as agent_id,
    coalesce(spans.below_agent, 2147483647) as below_agent,
    spans.wrapper_id,
    spans.span_id,
    spans.started_at,
    coalesce(spans.ended_at, spans.started_at) as ended_at,
    coalesce(spans.is_failed, false) as is_failed,
    coalesce(spans.role = 'agent', false) as is_agent,
    spans.has_usage or sums.node_id is not null as leads_to_usage,
    spans.sum_id is not null and sums_above.node_id is null as is_summed_above,
    hash(spans.scope) as scope_hash,
    if(spans.response_id is null, null, hash(spans.response_id)) as response_hash,
    spans.agent,
    spans.model,
    spans.requested_model,
    spans.provider,
    spans.input_tokens,
    spans.output_tokens,
    spans.cache_read_tokens,
    spans.cache_write_tokens,
    spans.cost_usd,
    spans.input_hash,
    spans.decision
from otlp.placed_spans as spans
left join sums on spans.node_id = sums.node_id
left join sums as sums_above on spans.sum_id = sums_above.node_id
where (spans.is_model or spans.has_usage) and (spans.is_model or sums.node_id is null)
