-- materialized
-- One row per child execution that counts, with the columns of staging.nodes.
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
    executions.part,
    executions.piece
from staging.executions as executions
inner join flat.children as children on executions.node_id = children.record_id
