-- One row per link of a cause chain, for the errors of executions, steps and tool calls. One failure often shows at
-- several of those, so count distinct executions, or filter on source and depth.
-- key: application, tenant_id, root_execution_id, execution_id, source, position, depth
--   application
--   application_version
--   tenant_id
--   root_execution_id
--   execution_id
--   workflow
--   source varchar: Whose error it is: execution, step or tool_call.
--   position bigint: The position of that row in `steps` or `tool_calls`. Null for an execution's own error.
--   component varchar: The step's component or the tool. Null for an execution's own error.
--   depth bigint: 0 for the error itself, 1 for its cause, and so on.
--   is_root_cause boolean: Whether this is the last link of its chain.
--   code varchar: The error's code, such as `limit.budget`.
--   name varchar: The name of its class, or null.
--   message varchar: Its message, or null.
--   root_started_at
with failed_items as (
    select
        node_id,
        'step' as source,
        position,
        component
    from staging.steps
    where error_code is not null
    union all
    select
        node_id,
        'tool_call' as source,
        position,
        tool as component
    from staging.tool_calls
    where error_code is not null
)

select
    errors.* exclude (position),
    nullif(errors.position, 0) as position,
    failed_items.component,
    errors.depth = max(errors.depth) over (partition by errors.node_id, errors.source, errors.position)
        as is_root_cause,
    nodes.application,
    nodes.application_version,
    nodes.tenant_id,
    nodes.record_execution_id as root_execution_id,
    nodes.execution_id,
    nodes.workflow,
    nodes.record_started_at as root_started_at
from flat.errors as errors
inner join staging.nodes as nodes on errors.node_id = nodes.node_id
left join failed_items
    on
        errors.node_id = failed_items.node_id
        and errors.source = failed_items.source
        and errors.position = failed_items.position
