-- One row per tool call of an execution that counts, root or child.
select
    tool_calls.* exclude (part, is_refused),
    coalesce(tool_calls.is_refused, false) as is_refused,
    coalesce(tool_calls.is_refused, false) or tool_calls.status in ('failed', 'timed-out', 'refused') as is_failed
from flat.tool_calls as tool_calls
anti join staging.left_out as left_out on tool_calls.record_id = left_out.record_id
