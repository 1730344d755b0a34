-- materialized
-- One row per span, with what lies above it. An execution is known by start_id, the node of its starting span.
-- agent_id and tool_id are the nearest in the execution, which may be the span itself.
-- wrapper_id is the nearest model span above, with no tool or agent between. sum_id is the nearest above with usage.
-- Those two reach into the caller, as a gateway reports a call again; but no caller sums up what a remote tool used.
with recursive links as materialized (
    select
        links.* exclude (is_orphan) replace (
            if(cycle_starts.node_id is null, links.parent_id, null) as parent_id,
            links.is_start or cycle_starts.node_id is not null as is_start
        )
    from otlp.adopted_links as links
    left join otlp.cycle_starts as cycle_starts on links.node_id = cycle_starts.node_id
),

walk as (
    select
        node_id,
        parent_id,
        node_id as start_id,
        0 as depth,
        if(is_named_agent, node_id, null) as agent_id,
        if(is_agent, 0, null) as below_agent,
        if(is_tool, node_id, null) as tool_id,
        null::bigint as wrapper_id,
        null::bigint as sum_id,
        is_tool as is_past_tool,
        is_model,
        has_usage
    from links
    where parent_id is null
    union all
    select
        below.node_id,
        below.parent_id,
        if(below.is_start, below.node_id, walk.start_id) as start_id,
        if(below.is_start, 0, walk.depth + 1) as depth,
        case when below.is_named_agent then below.node_id when not below.is_start then walk.agent_id end as agent_id,
        case when below.is_agent then 0 when not below.is_start then walk.below_agent + 1 end as below_agent,
        case when below.is_tool then below.node_id when not below.is_start then walk.tool_id end as tool_id,
        case
            when below.is_tool or below.is_agent then null
            when walk.is_model then walk.node_id
            else walk.wrapper_id
        end as wrapper_id,
        case
            when walk.has_usage then walk.node_id
            when not (below.is_start and walk.is_past_tool) then walk.sum_id
        end as sum_id,
        below.is_tool or (walk.is_past_tool and not walk.has_usage) as is_past_tool,
        below.is_model,
        below.has_usage
    from walk
    inner join links as below on walk.node_id = below.parent_id
)

select * exclude (is_past_tool) from walk
