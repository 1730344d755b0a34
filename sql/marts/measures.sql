-- materialized
-- One row per root execution, with just what the search for changes reads. Times are milliseconds since 1970.
select
    application,
    workflow,
    epoch_ms(started_at) as started_ms,
    status = 'failed' as is_failed,
    status = 'failed' or duration_ms is not null as is_ended,
    if(duration_ms >= 0, duration_ms, null) as duration_ms,
    -- Whole numbers add up the same in any order. With an unpriced call the spend is not known, and has not fallen.
    if(unpriced_calls = 0, round(own_spend_usd::double * 1e9)::bigint, null) as nano_usd
from marts.own_spend
