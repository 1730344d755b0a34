-- Each version of each application, with its executions and when they started.
select
    application,
    application_version as version,
    sum(executions)::bigint as executions,
    epoch_ms(min(first_started_at)) as first_ms,
    epoch_ms(max(last_started_at)) as last_ms
from staging.daily_runs
where application_version is not null
group by all
order by application, first_ms, version
