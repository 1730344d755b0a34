-- materialized
-- One row per application, workflow (a child's own) and tool. Every attempt counts, answered or not.
select
    nodes.application,
    nodes.workflow,
    tool_calls.tool,
    count(*) as calls,
    count(*) filter (where tool_calls.status in ('failed', 'timed-out', 'refused') or tool_calls.is_refused)
        as failed_calls,
    max(coalesce(tool_calls.started_at, nodes.record_started_at)) as last_seen_at
from parts.tool_calls as tool_calls
inner join staging.nodes as nodes on tool_calls.node_id = nodes.node_id
group by all
