-- One row per application, with the number of executions behind its failure rate, and behind its durations.
select
    application,
    count(*) filter (where ended_at is not null or status = 'failed') as ended,
    count(*) filter (where duration_ms >= 0) as timed
from staging.executions
group by application
