-- One row per visit of a component, in a root execution or a child. Its spend_usd is already in its execution's: never
-- add it to `executions` or `child_executions`. A step of kind workflow may hold the spend of its child's steps.
-- key: application, tenant_id, root_execution_id, execution_id, position
--   application
--   application_version
--   tenant_id
--   root_execution_id
--   execution_id
--   workflow
--   position bigint: Its place among its execution's steps, from 1.
--   component varchar: The component's name.
--   kind varchar: agent, router, action, workflow, workflow-start, workflow-finish, or another as written.
--   graph_node
--   visit_number bigint: Which visit of that node this was, or null.
--   prompt_hash varchar: The hash of the component's prompt, or null.
--   input_hash varchar: The hash of its input. Equal hashes mean equal inputs.
--   decision varchar: What it gave, such as `route:billing` or `answer:<hash>`. Null if it gave nothing.
--   error_code
--   root_started_at
--   started_at
--   ended_at
--   duration_ms
--   spend_usd decimal(38, 12): What this visit spent.
--   model_calls bigint: The calls that its spend counts. The radar counts an agent's or a router's visit if this is
--       above 0.
--   input_tokens
--   output_tokens
--   cache_read_tokens
select
    steps.*,
    nodes.application_version,
    nodes.tenant_id,
    nodes.record_execution_id as root_execution_id,
    nodes.execution_id,
    steps.record_started_at as root_started_at,
    epoch_ms(steps.ended_at) - epoch_ms(steps.started_at) as duration_ms
from staging.steps as steps
inner join staging.nodes as nodes on steps.node_id = nodes.node_id
