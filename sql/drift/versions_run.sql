-- What ran: root executions by application, version, workflow and configuration.
select
    application,
    application_version,
    workflow,
    config_hash,
    count(*) as executions,
    count(origin_application) as called_executions,
    max(started_at) as last_seen_at
from staging.executions
group by all
