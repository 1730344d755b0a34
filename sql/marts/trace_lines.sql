-- One row per line of the spend.trace of a root execution that counts: a model call, a tool's fee or a remote bill.
select
    costs.* exclude (cost_usd),
    costs.cost_usd::decimal(38, 12) as cost_usd,
    executions.application,
    executions.application_version,
    executions.tenant_id,
    executions.execution_id as root_execution_id,
    executions.workflow,
    executions.started_at as root_started_at,
    make_timestamp(epoch_us(executions.started_at))::date as day
from parts.costs as costs
inner join staging.executions as executions on costs.node_id = executions.node_id
