-- Each application's last start up to a time, given in seconds since 1970, and how many are after it.
select
    application,
    max(started_at) filter (where started_at <= to_timestamp($latest)) as last_started_at,
    count(*) filter (where started_at > to_timestamp($latest)) as later_executions
from staging.executions
group by application
