-- One row per application: its last start up to $latest (in seconds since 1970), and the number of later starts.
select
    application,
    max(started_at) filter (where started_at <= to_timestamp($latest)) as last_started_at,
    count(*) filter (where started_at > to_timestamp($latest)) as later_executions
from staging.executions
group by application
