-- One row per application and hour in which one of its root executions started, with their own spend.
select
    application,
    epoch_ms(started_at) // 3600000 * 3600000 as hour_ms,
    sum(own_spend_usd) as usd,
    sum(unpriced_calls)::bigint as unpriced_calls
from marts.own_spend
group by all
