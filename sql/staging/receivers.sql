-- materialized
-- One row per root execution that another one called.
select
    node_id,
    application,
    tenant_id,
    execution_id,
    status,
    started_at,
    duration_ms,
    origin_application,
    origin_execution_id,
    origin_workflow,
    origin_key,
    origin_tool,
    coalesce(is_internal, false) as is_internal
from staging.executions
where origin_application is not null
