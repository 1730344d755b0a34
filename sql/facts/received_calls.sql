-- One row per application, caller and tool that was asked for. A request that came with no traced caller counts too.
-- `served_tool` is certain: MCP names a span `tools/call NAME`, and a server's span for that is itself a tool's call.
-- `caller_tool` and `first_tool`, the first that the receiver ran, may be the published tool or some other.
with first_tools as (
    select
        node_id,
        tool,
        started_at,
        ended_at
    from staging.tool_calls
    where is_tool and position = 1
),

served as materialized (
    select
        executions.node_id,
        executions.application,
        executions.origin_application,
        executions.started_at,
        first_tools.tool as first_tool,
        case
            when starts_with(executions.workflow, 'tools/call ') then executions.workflow[12:]
            when first_tools.started_at = executions.started_at and first_tools.ended_at = executions.ended_at
                then first_tools.tool
        end as served_tool,
        starts_with(executions.workflow, 'resources/read') or starts_with(executions.workflow, 'prompts/get')
            as is_for_no_tool,
        starts_with(executions.workflow, 'POST') or executions.workflow = 'tools/call' as may_be_for_a_tool
    from staging.executions as executions
    left join first_tools on executions.node_id = first_tools.node_id
),

received as (
    select
        calls.receiver as application,
        calls.caller,
        calls.workflow,
        calls.tool as caller_tool,
        served.first_tool,
        coalesce(served.served_tool, nullif(regexp_extract(calls.tool, '(?:^| )tools/call (.+)', 1), ''))
            as served_tool,
        coalesce(served.is_for_no_tool, false) as is_for_no_tool,
        calls.started_at
    from served
    right join marts.calls as calls on served.node_id = calls.receiver_id
    union all by name
    select
        application,
        first_tool,
        served_tool,
        -- Of the requests that come from outside, a job or a page is no call of a tool.
        is_for_no_tool or (served_tool is null and not may_be_for_a_tool) as is_for_no_tool,
        started_at
    from served
    where origin_application is null
)

select
    * exclude (started_at),
    count(*) as calls,
    min(started_at) as first_seen_at,
    max(started_at) as last_seen_at
from received
group by all
