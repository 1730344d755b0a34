-- One row per application, workflow, application version and UTC day, over the root executions that started then. A
-- caller's spend may hold its receivers' as well, so a sum over several applications can count money twice.
-- key: application, workflow, application_version, day
--   application
--   workflow varchar: The root executions' workflow.
--   application_version
--   day
--   executions
--   failed
--   cancelled
--   paused
--   ended
--   failure_rate
--   p95_duration_ms
--   spend_usd decimal(38, 12): The sum of their spend.
select
    application,
    workflow,
    application_version,
    make_timestamp(epoch_us(started_at))::date as day,
    count(*) as executions,
    count(*) filter (where status = 'failed') as failed,
    count(*) filter (where status = 'cancelled') as cancelled,
    count(*) filter (where status = 'paused') as paused,
    count(*) filter (where ended_at is not null or status = 'failed') as ended,
    if(ended = 0, 0, failed / ended) as failure_rate,
    quantile_disc(duration_ms, 0.95) filter (where duration_ms >= 0) as p95_duration_ms,
    sum(spend_usd) as spend_usd
from staging.executions
group by application, workflow, application_version, day
order by application, workflow, application_version, day
