-- The model steps, each with the execution that it ran in.
select
    model_steps.*,
    nodes.record_execution_id,
    nodes.tenant_id,
    nodes.execution_id
from staging.model_steps as model_steps
inner join staging.nodes as nodes on model_steps.node_id = nodes.node_id
