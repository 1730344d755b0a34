-- materialized
-- One row per step, model and hour, with the sums of its priced model calls.
-- `hits` sums the thousandths of each execution's input that came from the cache, and `hit_squares` their squares.
with executions as (
    select
        application,
        workflow,
        caller as step,
        model_name,
        epoch_ms(record_started_at) as started_ms,
        sum(input_tokens)::double as tokens_in,
        sum(least(greatest(cache_read_tokens, 0), input_tokens))::double as tokens_cached,
        sum(coalesce(output_tokens, 0))::double as tokens_out,
        sum(cost_usd) as usd,
        (1000 * (tokens_cached / tokens_in))::bigint as hit
    from staging.cost_lines
    where model_name is not null and not is_unpriced and input_tokens > 0
    group by application, workflow, caller, model_name, started_ms, record_id
)

select
    application,
    workflow,
    step,
    model_name,
    started_ms // 3600000 * 3600000 as hour_ms,
    max(started_ms) as last_ms,
    count(*) as executions,
    sum(hit)::bigint as hits,
    sum(hit * hit)::bigint as hit_squares,
    sum(tokens_in) as input_tokens,
    sum(tokens_cached) as cached_tokens,
    sum(tokens_out) as output_tokens,
    sum(usd) as usd
from executions
group by all
