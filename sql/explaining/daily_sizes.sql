-- The executions of each workflow on each day, which bound the size of a group without a look at its members.
select
    application,
    workflow,
    epoch_ms(min(first_started_at)) as first_ms,
    epoch_ms(max(last_started_at)) as last_ms,
    sum(executions)::bigint as executions
from staging.daily_runs
group by application, workflow, day
