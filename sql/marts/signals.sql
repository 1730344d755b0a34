-- The rows of marts.watched, each with its slot and the value of each signal, or null where it has none.
-- A score is a thousand times the logarithm of a value over its workflow's median, so that the mix of workflows does
-- not move it. It is held between the workflow's 5th and 95th percentiles, or a long tail would drown it.
select
    *,
    started_ms // slot_ms as slot,
    if(is_ended, is_failed::bigint, null) as failure,
    if(duration_ms > 0, 1000 * ln(least(greatest(duration_ms, least_ms), most_ms) / median_ms), null)::bigint
        as duration_score,
    if(is_ended, (duration_ms > slow_ms is true)::bigint, null) as slow,
    if(nano_usd > 0, 1000 * ln(least(greatest(nano_usd, least_spend), most_spend) / median_spend), null)::bigint
        as spend_score,
    if(nano_usd is null, null, (nano_usd > dear_nano_usd is true)::bigint) as dear,
    is_commonest::bigint as commonest
from marts.watched
inner join marts.usual_values using (stream)
