select
    application,
    execution_id,
    tenant_id,
    workflow,
    status,
    started_at,
    ended_at,
    spend_usd::double as spend_usd,
    error_code,
    file_number
from staging.executions
where node_id = $node_id
