-- A record's tool calls that name no receiver, and that no receiver names. No tree shows them.
select
    tool_calls.workflow,
    tool_calls.tool,
    tool_calls.status,
    tool_calls.error_code,
    tool_calls.is_failed,
    epoch_ms(tool_calls.ended_at) - epoch_ms(tool_calls.started_at) as duration_ms
from staging.tool_calls as tool_calls
anti join staging.answered_calls as answered
    on tool_calls.node_id = answered.node_id and tool_calls.position = answered.position
where tool_calls.record_id = $record_id and tool_calls.remote_application is null
order by tool_calls.node_id, tool_calls.position
