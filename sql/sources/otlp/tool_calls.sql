-- The rows of flat.tool_calls. A call that a record's run made, and the record lacks, is placed after the record's own.
select
    owners.* exclude (start_id, is_recorded),
    actions.position + if(owners.is_recorded, 1000000, 0) as position,
    actions.started_at,
    actions.ended_at,
    actions.call_duration_ms,
    actions.tool,
    calls.idempotency_key,
    if(actions.is_failed, 'failed', 'succeeded') as status,
    if(actions.is_tool, if(actions.is_tool_failed, 'failed', 'succeeded'), null) as tool_status,
    if(owners.is_recorded, null, actions.error_code) as error_code,
    calls.receiver_application as remote_application,
    calls.receiver_execution_id as remote_execution_id,
    actions.is_to_blame,
    calls.is_internal,
    calls.is_model_call,
    calls.is_linked,
    actions.is_tool
from otlp.actions as actions
inner join otlp.owners as owners on actions.start_id = owners.start_id
left join otlp.calls as calls on actions.call_id = calls.call_id
