-- One row per call between applications: a caller, a receiver and an idempotency key, whether one side recorded it or
-- both. A call that was tried again is told by its last answer.
-- key: from_application, to_application, idempotency_key
--   from_application
--   to_application
--   idempotency_key varchar: The call's key.
--   workflow varchar: The caller's workflow. If a child called, it is the child's.
--   tool varchar: The caller's tool. Null if only the receiver recorded the call and does not name it.
--   seen_by varchar: Whose record shows it: caller, receiver or both.
--   from_tenant_id varchar: The caller's tenant. Null if only the receiver recorded the call.
--   from_root_execution_id varchar: The caller's root execution. Null if only the receiver recorded the call.
--   from_execution_id varchar: The execution, root or child, that called.
--   to_tenant_id varchar: The receiver's tenant. Null if only the caller recorded the call.
--   to_execution_id varchar: The receiver's execution.
--   tool_call_status varchar: The status of the caller's tool call, or null.
--   to_status varchar: The status of the receiver's execution, or null.
--   is_refused boolean: Whether the receiver refused it, so that nothing ran there.
--   is_failed boolean: Whether the caller says that it failed, timed out or was refused. Without the caller's record,
--       whether the receiver failed.
--   started_at timestamptz: When the tool call started, or else the receiver, or else the caller's root execution.
--   duration_ms bigint: How long the caller waited, or else how long the receiver ran. Null if neither is known.
select
    calls.*,
    calls.caller as from_application,
    calls.receiver as to_application,
    case
        when calls.caller_node_id is null then 'receiver'
        when calls.receiver_id is null then 'caller'
        else 'both'
    end as seen_by,
    callers.tenant_id as from_tenant_id,
    callers.execution_id as from_root_execution_id,
    calls.caller_execution_id as from_execution_id,
    receivers.tenant_id as to_tenant_id,
    calls.receiver_execution_id as to_execution_id,
    calls.caller_status as tool_call_status,
    calls.receiver_status as to_status
from marts.calls as calls
left join staging.executions as callers on calls.caller_record_id = callers.node_id
left join staging.receivers as receivers on calls.receiver_id = receivers.node_id
