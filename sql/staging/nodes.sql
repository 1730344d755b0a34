-- One row per execution that counts, root or child. Within a record, node_id runs depth first.
-- Oldest first is record_started_at, record_execution_id, application, tenant_id, node_id.
select
    node_id,
    node_id as record_id,
    null::bigint as parent_id,
    0::bigint as depth,
    application,
    application_version,
    tenant_id,
    started_at as record_started_at,
    ended_at as record_ended_at,
    execution_id as record_execution_id,
    execution_id,
    workflow,
    status,
    error_code,
    spend_usd,
    part,
    piece
from staging.executions
union all
select * from staging.children
