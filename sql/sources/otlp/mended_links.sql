-- The links, with each orphan either under the execution that it joins or at the start of its own, and each HTTP
-- request of MCP under its handler. A request that holds the handler of some housekeeping is housekeeping too.
with moves as (
    select
        node_id,
        host_id as parent_id
    from otlp.adoptions
    union all
    select
        node_id,
        handler_id as parent_id
    from otlp.mcp_requests
),

carriers as (
    select distinct parent_id as node_id
    from otlp.links
    where is_mcp_handler and is_housekeeping and not is_start
)

select
    links.* replace (
        coalesce(moves.parent_id, links.parent_id) as parent_id,
        moves.node_id is null and (links.is_start or links.is_orphan) as is_start,
        moves.node_id is not null or links.may_close_cycle as may_close_cycle,
        links.is_housekeeping or (links.serves_http and carriers.node_id is not null) as is_housekeeping
    )
from otlp.links as links
left join moves on links.node_id = moves.node_id
left join carriers on links.node_id = carriers.node_id
