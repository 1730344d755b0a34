-- materialized
-- One row per model call, once: its innermost report, with what that lacks taken from its twins. A gateway knows better
-- what it asked for and paid, so its figures go first.
-- One with no usage is a step and no more, if it failed or if a span above it holds its usage.
with ranked as (
    select
        reports.*,
        members.call_id,
        if(reports.node_id = members.call_id, 0, 1 + (reports.scope_hash >> 32)::bigint) as own_rank,
        own_rank - (members.gateways::bigint << 40) as gateway_rank
    from otlp.innermost as reports
    inner join otlp.call_members as members on reports.node_id = members.node_id
),

paired as (
    -- arg_min passes over nulls.
    select
        arg_min(columns('^(?:node_id|start_id|agent_id|span_id|.*_at|is_.*|agent|requested_model)$'), own_rank),
        arg_min(columns('^(?:input_hash|decision)$'), own_rank),
        arg_min(columns('^(?:model|provider|service_tier|.*_tokens|cost_usd)$'), gateway_rank)
    from ranked
    group by call_id
),

calls as (
    select *
    from otlp.innermost
    anti join otlp.call_members using (node_id)
    union all by name
    select * from paired
    union all by name
    select
        *,
        false as is_failed,
        false as is_summed_above
    from otlp.unread_calls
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
    service_tier,
    -- Cached tokens that came from another report may only now show that the input left them out.
    if(cached_tokens > coalesce(input_tokens, 0), coalesce(input_tokens, 0) + cached_tokens, input_tokens)
        as input_tokens,
    output_tokens,
    cache_read_tokens,
    cache_write_tokens,
    cost_usd,
    input_hash,
    decision
from with_cached
