-- The rows of marts.request_totals for these requests alone.
select
    request_id,
    sum(own_spend_usd)::double as spend_usd,
    sum(unpriced_calls)::bigint as unpriced_calls,
    sum(model_calls)::bigint as model_calls,
    sum(input_tokens)::bigint as input_tokens,
    sum(output_tokens)::bigint as output_tokens,
    sum(cache_read_tokens)::bigint as cache_read_tokens
from marts.own_spend
where request_id in (select unnest($root_ids::json::bigint[]))
group by request_id
