-- One row per tool fee or remote execution's bill in a root execution's `spend.trace`. It is already in
-- `executions`.spend_usd. A remote bill is money that the receiver's own record holds again: to add cost_usd to
-- `model_calls` across applications, keep only the rows where remote_application is null.
-- key: application, tenant_id, root_execution_id, position
--   application
--   application_version
--   tenant_id
--   root_execution_id
--   workflow varchar: The root execution's workflow, even if a child made the call.
--   position bigint: Its place in the root's `spend.trace`, from 1. `model_calls` and `tool_costs` share the numbering.
--   root_started_at
--   day
--   caller varchar: What made the call, as the trace names it.
--   tool varchar: The tool's name, or `a2a:<application>` for a remote bill.
--   remote_application varchar: The application that billed. Null for a tool's own fee.
--   category varchar: The category that the trace gives, or null.
--   cost_usd decimal(38, 12): The fee or the bill.
select
    *,
    model as tool,
    if(starts_with(model, 'a2a:'), substr(model, 5), null) as remote_application
from marts.trace_lines
where cost_source = 'tool'
