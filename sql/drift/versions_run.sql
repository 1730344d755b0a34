-- One row per application, version, workflow and configuration that ran, with the number of its root executions.
select
    application,
    application_version,
    workflow,
    config_hash,
    sum(executions)::bigint as executions,
    sum(called_executions)::bigint as called_executions,
    max(last_started_at) as last_seen_at,
    needs_no_snapshot
from staging.daily_runs
group by all
