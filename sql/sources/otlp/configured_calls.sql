-- The model calls, each with its price in --config: that of the model that answered, else of the one asked for.
with prices as (
    select
        model,
        since,
        until,
        {
            'input': input_usd_per_million,
            'output': output_usd_per_million,
            'cache_read': cache_read_usd_per_million,
            'cache_write': cache_write_usd_per_million
        } as rates
    from given.prices
)

select
    calls.*,
    coalesce(calls.input_tokens, calls.output_tokens) is not null as has_tokens,
    if(has_tokens, coalesce(answered.rates, asked.rates), null) as configured_rates
from otlp.counted_calls as calls
left join prices as answered
    on calls.model = answered.model and calls.started_at >= answered.since and calls.started_at < answered.until
left join prices as asked
    on calls.requested_model = asked.model and calls.started_at >= asked.since and calls.started_at < asked.until
