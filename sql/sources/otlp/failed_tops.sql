-- materialized
-- One row per failed execution, with the outermost failed span of those that decide it: its starting span, its
-- outermost agent's, and the handler's of an A2A or MCP method, since those answer an error with HTTP 200.
with failed as materialized (
    select
        node_id,
        start_id,
        depth,
        span_id,
        ended_at,
        -- A failed agent with no name of its own is the outermost, unless one with a name is above it.
        depth = 0 or (role is not distinct from 'agent' and agent_id is null) as is_deciding,
        -- A handler that runs within the service's own agent, tool or client serves that, and not the caller.
        coalesce(sdk_part in ('mcp.handler', 'a2a.handler'), false)
        and coalesce(agent_id, nullif(tool_id, node_id), client_id) is null as is_handler
    from otlp.placed_spans
    where says_failed
),

-- Of agents side by side, as after a handoff or a retry, the last gives the outcome.
last_agents as (
    select arg_max(node_id, (-depth, coalesce(ended_at, started_at), span_id)) as node_id
    from otlp.named_spans
    semi join failed using (start_id)
    where not is_tool
    group by start_id
)

select
    start_id,
    node_id
from failed
where is_deciding or is_handler or node_id in (select last_agents.node_id from last_agents)
qualify row_number() over (partition by start_id order by depth asc, ended_at desc nulls last, span_id asc) = 1
