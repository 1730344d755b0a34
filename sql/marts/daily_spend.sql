-- One row per application and UTC day on which one of its executions started.
select
    application,
    day,
    sum(executions)::bigint as executions,
    sum(spend_usd) as spend_usd
from staging.daily_runs
group by all
