select
    request_id,
    spend_usd::double as spend_usd,
    unpriced_calls,
    model_calls,
    input_tokens,
    output_tokens,
    cache_read_tokens
from marts.request_totals
where request_id in (select unnest($root_ids::json::bigint[]))
