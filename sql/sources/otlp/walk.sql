-- materialized
-- One row per span, with what lies above it. An execution is known by start_id, the node of its starting span.
-- Within the execution, and perhaps the span itself:
--   agent_id, tool_id: the nearest. A tool span just inside another of the same name is_part_of_tool, as is an outcome.
--   client_id: the span that says how a call from here went: an SDK's outermost client, or the one before a proxy.
-- Within the execution, and above the span:
--   failed_above_id: the nearest failed span, with only spans of no status between.
-- Also in its callers:
--   wrapper_id: the nearest model span above, with no tool or agent between.
--   sum_id: the nearest above with usage. No caller sums up what a remote tool used.
--   peer_id: the nearest above that names a peer.
--   chore_id: the topmost that is housekeeping, which may be the span itself.
with recursive links as materialized (
    select
        links.* exclude (is_orphan, serves_http, may_close_cycle) replace (
            if(cycle_starts.node_id is null, links.parent_id, null) as parent_id,
            links.is_start or cycle_starts.node_id is not null as is_start
        ),
        links.tool_hash is not null as is_tool
    from otlp.mended_links as links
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
        tool_hash as open_tool_hash,
        false as is_part_of_tool,
        if(is_sdk_client, node_id, null) as client_id,
        null::bigint as failed_above_id,
        null::bigint as wrapper_id,
        false as is_wrapper_remote,
        null::bigint as sum_id,
        is_tool as is_past_tool,
        null::bigint as peer_id,
        if(is_housekeeping, node_id, null) as chore_id,
        (is_mcp_handler or is_sdk_client) and not is_housekeeping as is_sdk_work,
        is_failed as says_failed,
        is_proxy,
        names_peer,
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
        case
            when below.is_tool and (below.is_start or below.tool_hash is distinct from walk.open_tool_hash)
                then below.node_id
            when not below.is_start then walk.tool_id
        end as tool_id,
        coalesce(below.tool_hash, if(below.is_start or below.is_agent, null, walk.open_tool_hash)) as open_tool_hash,
        not below.is_start and coalesce(below.is_outcome or below.tool_hash = walk.open_tool_hash, false)
            as is_part_of_tool,
        case
            when below.is_start or ((below.is_tool or below.is_agent or below.is_model) and not below.is_proxy)
                then if(below.is_sdk_client, below.node_id, null)
            when walk.client_id is not null then walk.client_id
            when below.is_proxy and not walk.is_proxy then walk.node_id
            when below.is_sdk_client then below.node_id
        end as client_id,
        case
            when below.is_start then null
            when walk.says_failed then walk.node_id
            when walk.says_failed is null then walk.failed_above_id
        end as failed_above_id,
        case
            when below.is_tool or below.is_agent then null
            when walk.is_model then walk.node_id
            else walk.wrapper_id
        end as wrapper_id,
        below.is_start or (walk.is_wrapper_remote and not walk.is_model) as is_wrapper_remote,
        case
            when walk.has_usage then walk.node_id
            when not (below.is_start and walk.is_past_tool) then walk.sum_id
        end as sum_id,
        below.is_tool or (walk.is_past_tool and not walk.has_usage) as is_past_tool,
        if(walk.names_peer, walk.node_id, walk.peer_id) as peer_id,
        coalesce(walk.chore_id, if(below.is_housekeeping, below.node_id, null)) as chore_id,
        (below.is_mcp_handler or below.is_sdk_client) and not below.is_housekeeping as is_sdk_work,
        below.is_failed as says_failed,
        below.is_proxy,
        below.names_peer,
        below.is_model,
        below.has_usage
    from walk
    inner join links as below on walk.node_id = below.parent_id
)

select * exclude (open_tool_hash, is_past_tool) from walk
