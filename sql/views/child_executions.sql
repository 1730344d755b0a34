-- One row per in-process child workflow, at any depth. A child has no times of its own; its steps do. Its spend_usd is
-- already in its parent's and its root's: add up only the children of one depth, and never add them to `executions`.
-- key: application, tenant_id, root_execution_id, execution_id
--   application
--   tenant_id
--   root_execution_id
--   execution_id varchar: The child's own id.
--   parent_execution_id varchar: The execution directly above it, root or child.
--   depth bigint: 1 for a child of the root, 2 for a child of that, and so on.
--   workflow
--   status
--   error_code
--   root_started_at
--   spend_usd decimal(38, 12): What it spent, with its steps and its own children.
--   model_calls
--   input_tokens
--   output_tokens
--   cache_read_tokens
select
    children.*,
    children.record_execution_id as root_execution_id,
    coalesce(parents.execution_id, children.record_execution_id) as parent_execution_id,
    children.record_started_at as root_started_at,
    as_read.model_calls,
    as_read.input_tokens,
    as_read.output_tokens,
    as_read.cache_read_tokens
from staging.children as children
inner join flat.children as as_read on children.node_id = as_read.node_id
left join staging.children as parents on children.parent_id = parents.node_id
