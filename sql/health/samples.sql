select
    application,
    count(ended_at) as ended,
    count(*) filter (where duration_ms >= 0) as timed
from staging.executions
group by application
