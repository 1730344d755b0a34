-- One row per application with a timed execution. An execution is active while it waits for no person.
with waits as (
    -- Children may wait side by side, so a pause counts only from where the earlier ones end.
    select
        record_id,
        epoch_ms(ended_at) - greatest(
            epoch_ms(started_at),
            max(epoch_ms(ended_at)) over (
                partition by record_id order by started_at, ended_at rows between unbounded preceding and 1 preceding
            )
        ) as ms
    from flat.pauses
    where ended_at > started_at
),

paused as (
    select
        record_id,
        sum(greatest(ms, 0))::bigint as ms
    from waits
    group by record_id
)

select
    executions.application,
    quantile_disc(executions.duration_ms, 0.5) as p50_duration_ms,
    quantile_disc(greatest(executions.duration_ms - coalesce(paused.ms, 0), 0), 0.95) as p95_active_ms
from staging.executions as executions
left join paused on executions.node_id = paused.record_id
where executions.duration_ms >= 0
group by executions.application
