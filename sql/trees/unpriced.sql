select
    record_id,
    sum(unpriced_calls)::bigint as unpriced_calls
from staging.cost_sums
where unpriced_calls > 0 and record_id in (select unnest($node_ids::json::bigint[]))
group by record_id
