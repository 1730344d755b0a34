-- materialized
-- The root executions summed by what ran and by UTC day, so that they are read once for all such figures.
select
    application,
    application_version,
    workflow,
    config_hash,
    coalesce(needs_no_snapshot, false) as needs_no_snapshot,
    make_timestamp(epoch_us(started_at))::date as day,  -- far quicker than a cast through the calendar
    count(*) as executions,
    count(origin_application) as called_executions,
    sum(spend_usd) as spend_usd,
    min(started_at) as first_started_at,
    max(started_at) as last_started_at
from staging.executions
group by all
