-- materialized
-- One row per subject of marts.watched, with its 95th percentiles and the length of its slots of time. A slot is an
-- hour. It is five minutes if the rows span under three days, and several hours if they span over 3,000.
with subjects as (
    select
        application,
        '' as dependency,
        quantile_disc(duration_ms, 0.95) as slow_ms,
        quantile_disc(nano_usd, 0.95) as dear_nano_usd,
        (max(started_ms) - min(started_ms)) // 3600000 as hours
    from facts.measures
    group by application
    union all
    select
        application,
        name as dependency,
        max(p95_duration_ms) as slow_ms,
        null::bigint as dear_nano_usd,
        (max(last_ms) - min(first_ms)) // 3600000 as hours
    from marts.dependencies
    where name != ''
    group by application, name
)

select
    * exclude (hours),
    if(hours < 72, 300000, (hours // 3000 + 1) * 3600000) as slot_ms
from subjects
