-- materialized
-- One row per model call, with its cost and its place among its execution's.
with listed as (
    select
        model,
        requested_model,
        provider,
        service_tier,
        list(listed_prices order by preference) as offers
    from given.listed_prices
    group by all
),

rated as (
    select
        calls.*,
        make_timestamp(epoch_us(calls.started_at)) as utc_start,
        list_filter(
            listed.offers,
            lambda offer: utc_start >= offer['since']
            and coalesce(calls.input_tokens, 0) > offer['above_tokens']
            and ((utc_start::time >= offer['from_time']) = (utc_start::time < offer['until_time']))
            = (offer['from_time'] < offer['until_time'])
        )[1] as offer
    from otlp.configured_calls as calls
    left join listed
        on
            calls.model = listed.model
            and calls.requested_model is not distinct from listed.requested_model
            and calls.provider is not distinct from listed.provider
            and calls.service_tier is not distinct from listed.service_tier
),

sourced as (
    select
        *,
        case
            when configured_rates is not null then 'config'
            when cost_usd is not null then 'span'
            when has_tokens and offer is not null then 'genai-prices'
        end as source,
        coalesce(
            configured_rates,
            {
                'input': offer.input,
                'output': offer.output,
                'cache_read': offer.cache_read,
                'cache_write': offer.cache_write
            }
        ) as rates
    from rated
),

priced as (
    select
        *,
        coalesce(cache_read_tokens, 0) as read_tokens,
        coalesce(cache_write_tokens, 0) as written_tokens,
        (coalesce(input_tokens, 0) - read_tokens - written_tokens) * rates.input
        + read_tokens * coalesce(rates.cache_read, rates.input)
        + written_tokens * coalesce(rates.cache_write, rates.input)
        + if(configured_rates is null, offer.request, 0)
        + if(output_tokens > 0, output_tokens * rates.output, 0) as millionths,  -- null with no price for its output
        case when source = 'span' then cost_usd when source is not null then coalesce(millionths / 1e6, cost_usd) end
            as usd
    from sourced
),

-- Only these few columns are sorted, which is quicker than to sort whole rows.
positions as (
    select
        node_id,
        row_number() over (partition by start_id order by started_at, span_id) as position
    from otlp.counted_calls
)

select
    priced.node_id,
    priced.start_id,
    positions.position,
    priced.started_at,
    priced.ended_at,
    priced.is_failed,
    priced.is_counted,
    coalesce(agents.name, priced.agent) as agent,
    priced.model,
    priced.provider,
    priced.input_tokens,
    priced.output_tokens,
    priced.cache_read_tokens,
    priced.cache_write_tokens,
    round(coalesce(priced.usd, 0), 12) as cost_usd,
    case when priced.usd is null then 'unpriced' when priced.millionths is null then 'span' else priced.source end
        as cost_source,
    priced.input_hash,
    priced.decision
from priced
inner join positions on priced.node_id = positions.node_id
left join otlp.named_spans as agents on priced.agent_id = agents.node_id and not agents.is_tool
