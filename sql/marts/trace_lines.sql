-- The costs, each with the execution whose trace it is in.
select
    costs.* exclude (record_started_at),
    costs.record_started_at as root_started_at,
    executions.application_version,
    executions.tenant_id,
    executions.execution_id as root_execution_id
from staging.costs as costs
inner join staging.executions as executions on costs.node_id = executions.node_id
