-- One row per request, with the totals of all its executions. A bill is passed on, so no dollar counts twice, and an
-- execution's tokens are never its receivers'.
select
    request_id,
    count(*) as executions,
    sum(own_spend_usd) as spend_usd,
    sum(unpriced_calls)::bigint as unpriced_calls,
    sum(model_calls)::bigint as model_calls,
    sum(input_tokens)::bigint as input_tokens,
    sum(output_tokens)::bigint as output_tokens,
    sum(cache_read_tokens)::bigint as cache_read_tokens
from marts.own_spend
group by request_id
