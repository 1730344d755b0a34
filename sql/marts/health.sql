-- One row per application that has records.
select
    application,
    count(*) as executions,
    count(*) filter (where status = 'failed') as failed,
    count(*) filter (where status = 'cancelled') as cancelled,
    count(*) filter (where status = 'paused') as paused,
    count(*) filter (where duration_ms is not null or status = 'failed') as ended,
    if(ended = 0, 0, failed / ended) as failure_rate,
    quantile_disc(duration_ms, 0.95) filter (where duration_ms >= 0) as p95_duration_ms,
    sum(own_spend_usd + passed_on_usd) as spend_usd,
    min(started_at) as first_started_at,
    max(started_at) as last_started_at
from marts.own_spend
group by application
