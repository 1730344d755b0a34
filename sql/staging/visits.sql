-- One row per visit of an agent or router that called a model.
select
    steps.node_id,
    steps.position,
    nodes.record_id,
    nodes.record_started_at,
    nodes.record_execution_id,
    nodes.application,
    nodes.tenant_id,
    nodes.execution_id,
    nodes.workflow,
    steps.component,
    steps.kind,
    steps.input_hash,
    steps.decision,
    steps.model_calls,
    steps.started_at,
    steps.spend_usd::decimal(38, 12) as spend_usd
from parts.steps as steps
inner join staging.nodes as nodes on steps.node_id = nodes.node_id
where steps.kind in ('agent', 'router') and steps.model_calls > 0
