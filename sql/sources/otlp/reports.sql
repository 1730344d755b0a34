-- materialized
-- One row per report of a model call: a model span, or any other span that has usage while nothing below it has.
-- wrapper_id is a model span above it in its own execution, and caller_model_id one in its caller's.
with own_only as materialized (
    select node_id from otlp.sent_spans
    where usage_kind = 'own'
),

sums as materialized (
    select distinct sum_id as node_id
    from otlp.places
    where
        has_usage and sum_id is not null
        and not (node_id in (from own_only) and sum_id in (from own_only))
),

stated as (
    select
        spans.* replace (
            spans.input_tokens - coalesce(running.earlier.input, 0) as input_tokens,
            spans.output_tokens - coalesce(running.earlier.output, 0) as output_tokens,
            spans.total_tokens - if(running.node_id is null, 0, running.earlier.total) as total_tokens,
            abs(spans.cache_read_tokens - coalesce(running.earlier.cache_read, 0)) as cache_read_tokens,
            abs(spans.cache_write_tokens - coalesce(running.earlier.cache_write, 0)) as cache_write_tokens
        ),
        spans.has_usage or sums.node_id is not null as leads_to_usage,
        spans.sum_id is not null and sums_above.node_id is null as is_summed_above
    from otlp.placed_spans as spans
    left join sums on spans.node_id = sums.node_id
    left join sums as sums_above on spans.sum_id = sums_above.node_id
    left join otlp.running_totals as running on spans.node_id = running.node_id
    where (spans.is_model or spans.has_usage) and (spans.is_model or sums.node_id is null)
),

completed as (
    select
        *,
        coalesce(cache_read_tokens, 0) + coalesce(cache_write_tokens, 0) as cached,
        -- Cached tokens are part of the input. Where there are more of them, or the total has them on top, they were
        -- left out.
        if(
            cached > coalesce(input_tokens, 0) or total_tokens = input_tokens + coalesce(output_tokens, 0) + cached,
            coalesce(input_tokens, 0) + cached,
            input_tokens
        ) as whole_input,
        -- Any other rest of the total is reasoning, which is output.
        if(total_tokens > whole_input + coalesce(output_tokens, 0), total_tokens - whole_input, output_tokens)
            as whole_output
    from stated
)

select
    node_id,
    start_id,
    coalesce(agent_id, start_id) as agent_id,
    coalesce(below_agent, 2147483647) as below_agent,
    coalesce(tool_id, 0) as tool_id,
    if(is_wrapper_remote, null, wrapper_id) as wrapper_id,
    if(is_wrapper_remote, wrapper_id, null) as caller_model_id,
    span_id,
    started_at,
    coalesce(ended_at, started_at) as ended_at,
    coalesce(is_failed, false) as is_failed,
    coalesce(role = 'agent', false) as is_agent,
    is_model,
    leads_to_usage,
    is_summed_above,
    hash(scope) as scope_hash,
    if(response_id is null, null, hash(response_id)) as response_hash,
    if(has_usage, hash(input_tokens, output_tokens), null) as stated_counts_hash,
    agent,
    model,
    requested_model,
    provider,
    service_tier,
    whole_input as input_tokens,
    whole_output as output_tokens,
    cache_read_tokens,
    cache_write_tokens,
    cost_usd,
    input_hash,
    decision
from completed
