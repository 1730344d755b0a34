-- One row per application with a timed execution.
select
    application,
    quantile_disc(duration_ms, 0.5) as p50_duration_ms,
    quantile_disc(active_ms, 0.95) as p95_active_ms
from marts.own_spend
where duration_ms >= 0
group by application
