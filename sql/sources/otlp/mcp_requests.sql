-- materialized
-- One row per HTTP request that carried an MCP method, with the span in which the server handled that method.
-- MCP's SDK hangs that span under its own client's, so the HTTP pair is beside it, and would be a second execution.
with handlers as materialized (
    select
        node_id,
        parent_id
    from otlp.links
    where is_mcp_handler and is_start and parent_id is not null
),

senders as (
    select
        handlers.node_id as handler_id,
        links.node_id as sender_id
    from otlp.links as links
    inner join handlers on links.parent_id = handlers.parent_id
    where not links.is_start
    union all
    select
        node_id as handler_id,
        parent_id as sender_id
    from handlers
),

candidates as materialized (
    select
        links.node_id,
        senders.handler_id
    from otlp.links as links
    inner join senders on links.parent_id = senders.sender_id
    where links.is_start and links.serves_http and not links.is_mcp_handler
),

involved as materialized (
    select
        node_id,
        span_id,
        service,
        started_at
    from otlp.sent_spans
    where node_id in (select unnest([candidates.node_id, candidates.handler_id]) from candidates)
)

select
    candidates.node_id,
    arg_min(handlers.node_id, (abs(epoch_us(handlers.started_at) - epoch_us(requests.started_at)), handlers.span_id))
        as handler_id
from candidates
inner join involved as requests on candidates.node_id = requests.node_id
inner join involved as handlers on candidates.handler_id = handlers.node_id and requests.service = handlers.service
group by candidates.node_id
