-- The tool calls summed by application, workflow (a child's own) and tool. Every attempt counts, answered or not.
select
    application,
    workflow,
    tool,
    count(*) as calls,
    count(*) filter (where coalesce(tool_status = 'failed', is_failed)) as failed_calls,
    max(coalesce(started_at, record_started_at)) as last_seen_at
from staging.tool_calls
where is_tool is not false
group by all
