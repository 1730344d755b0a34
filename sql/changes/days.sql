-- One row per application and UTC day on which one of its root executions started.
with versions as (
    select
        application,
        day,
        application_version,
        min(first_started_at) as first_started_at
    from staging.daily_runs
    where application_version is not null
    group by all
),

daily_versions as (
    select
        application,
        day,
        list(application_version order by first_started_at, application_version) as versions
    from versions
    group by all
),

days as (
    select
        application,
        day,
        count(*) as executions,
        count(*) filter (where status = 'failed') as failed,
        quantile_disc(duration_ms, 0.95) filter (where duration_ms >= 0) as p95_duration_ms,
        sum(own_spend_usd)::double as own_spend_usd
    from marts.own_spend
    group by all
)

select
    days.* replace (days.day::varchar as day),
    coalesce(daily_versions.versions, []) as versions
from days
left join daily_versions using (application, day)
order by days.application, days.day
