-- materialized
-- One row per model call, once: its innermost report, with what that lacks taken from its twins.
-- One with no usage is a step and no more, if it failed or if a span above it holds its usage.
with sides as materialized (
    select
        call_id,
        unnest([call_id, node_id]) as node_id
    from otlp.twins
    where call_id not in (select yielding.node_id from otlp.twins as yielding)
),

paired as (
    -- arg_min passes over nulls.
    select arg_min(columns(reports.*), if(reports.node_id = sides.call_id, 0, reports.scope_hash))
    from otlp.innermost as reports
    inner join sides on reports.node_id = sides.node_id
    group by sides.call_id
),

calls as (
    select *
    from otlp.innermost
    where node_id not in (select unnest([twins.call_id, twins.node_id]) from otlp.twins as twins)
    union all
    select * from paired
),

with_cached as (
    select
        *,
        coalesce(cache_read_tokens, 0) + coalesce(cache_write_tokens, 0) as cached_tokens
    from calls
)

select
    node_id,
    start_id,
    agent_id,
    span_id,
    started_at,
    ended_at,
    is_failed,
    coalesce(input_tokens, output_tokens, cache_read_tokens, cost_usd) is not null
    or not (is_failed or is_summed_above) as is_counted,
    agent,
    model,
    requested_model,
    provider,
    -- Cached tokens are part of the input. Where there are more of them, the instrumentation left them out.
    if(cached_tokens > coalesce(input_tokens, 0), coalesce(input_tokens, 0) + cached_tokens, input_tokens)
        as input_tokens,
    output_tokens,
    cache_read_tokens,
    cache_write_tokens,
    cost_usd,
    input_hash,
    decision
from with_cached
