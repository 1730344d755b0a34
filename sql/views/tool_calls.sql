-- One row per attempt to call a tool, local or remote, in a root execution or a child. Fees are in `tool_costs`. To
-- count calls between applications use `calls`, where a retry counts once.
-- key: application, tenant_id, root_execution_id, execution_id, position
--   application
--   application_version
--   tenant_id
--   root_execution_id
--   execution_id
--   workflow
--   position bigint: Its place among its execution's tool calls, from 1.
--   tool varchar: The tool's name.
--   idempotency_key varchar: The call's key, which a retry repeats.
--   graph_node
--   status varchar: succeeded, failed, timed-out, invalid-arguments, unknown-tool, declined, replied, blocked, or
--       another as written.
--   is_failed boolean: Whether it failed, timed out or was refused.
--   error_code
--   remote_application varchar: The application that answered. Null for a local tool, and for a call that got no
--       answer.
--   remote_execution_id varchar: The execution that it named in its answer, or null.
--   is_refused boolean: Whether that application refused the call, so that nothing ran there.
--   root_started_at
--   started_at
--   ended_at
--   duration_ms
select
    tool_calls.*,
    nodes.application_version,
    nodes.tenant_id,
    nodes.record_execution_id as root_execution_id,
    nodes.execution_id,
    tool_calls.record_started_at as root_started_at,
    epoch_ms(tool_calls.ended_at) - epoch_ms(tool_calls.started_at) as duration_ms
from staging.tool_calls as tool_calls
inner join staging.nodes as nodes on tool_calls.node_id = nodes.node_id
where tool_calls.is_model_call is not true
