-- One row per root execution that counts: of the lines with one application, tenant and id, the copy that ended last.
-- Its spend_usd already holds that of its `child_executions`, `steps`, `model_calls` and `tool_costs`: never add those
-- to it. A caller's spend may hold its receivers' as well, so a sum over several applications can count money twice.
-- key: application, tenant_id, execution_id
--   application
--   application_version
--   tenant_id
--   execution_id varchar: The execution's id, which is distinct within an application and a tenant.
--   root_execution_id varchar: The same as execution_id, so that other views join here with `using (application,
--       tenant_id, root_execution_id)`.
--   thread_id varchar: The conversation that it belongs to, or null.
--   workflow
--   workflow_version varchar: The workflow's version, or null.
--   config_hash varchar: The hash of the workflow's configuration, or null.
--   status
--   error_code
--   started_at timestamptz: When it started.
--   ended_at timestamptz: When it ended. Null while it is paused.
--   day
--   duration_ms
--   spend_usd decimal(38, 12): All that it spent, with its steps, its children and any remote bills.
--   model_calls
--   input_tokens
--   output_tokens
--   cache_read_tokens
--   origin_application varchar: The application that called it. Null for a request from outside the mesh, as are the
--       other origin columns.
--   origin_execution_id varchar: The execution there, root or child, that made the call.
--   origin_root_execution_id varchar: The root execution that the origin names, or null.
--   origin_workflow varchar: The workflow that made the call.
--   origin_component varchar: The component that made the call, or null.
--   origin_tool varchar: The tool that made the call, or null.
--   origin_idempotency_key varchar: The key of that call, as in `tool_calls` and `calls`.
--   origin_hops bigint: The hops that the request had made, or null.
--   file
--   line
--   user_id varchar: The user that it ran for, where traces name one, or null.
select
    executions.* exclude (root_execution_id),
    executions.execution_id as root_execution_id,
    make_timestamp(epoch_us(executions.started_at))::date as day,
    executions.origin_key as origin_idempotency_key,
    file_names.file,
    executions.line_number as line
from staging.placed_executions as executions
inner join given.file_names as file_names on executions.file_number = file_names.file_number
