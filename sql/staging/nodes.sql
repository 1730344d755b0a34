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
    file_number
from staging.executions
union all
select
    children.node_id,
    children.record_id,
    children.parent_id,
    children.depth,
    executions.application,
    executions.application_version,
    executions.tenant_id,
    executions.started_at as record_started_at,
    executions.ended_at as record_ended_at,
    executions.execution_id as record_execution_id,
    children.execution_id,
    children.workflow,
    children.status,
    children.error_code,
    children.spend_usd::decimal(38, 12) as spend_usd,
    executions.file_number
from parts.children as children
inner join staging.executions as executions on children.record_id = executions.node_id
