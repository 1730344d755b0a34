-- One row per failed root execution, with its root cause: where the failure began, in its own application or below.
-- Callers repeat their receiver's failure, so count the rows with is_request to count failed requests.
-- key: application, tenant_id, execution_id
--   application
--   application_version
--   tenant_id
--   execution_id varchar: The failed execution. With application and tenant_id, it joins to `executions`.
--   workflow
--   started_at timestamptz: When it started.
--   day
--   is_request boolean: Whether no execution in the inputs called it, so that its failure is a request's.
--   cause_application
--   cause_code
--   cause_workflow
--   cause_component
--   cause_execution_id
--   cause_message
--   cause_kind varchar: `own` for the execution's own error, `tool` for a local tool's, `refused` if the receiver ran
--       nothing, and `call` if the receiver was too slow or its failure is not in the inputs.
--   cause_seen_by varchar: The application of cause_execution_id. For `refused` and `call` it is the caller.
--   cause_tool varchar: The tool whose call is to blame, or null.
--   cause_dependency
select
    *,
    make_timestamp(epoch_us(started_at))::date as day
from marts.failures
order by started_at, execution_id, application, tenant_id
