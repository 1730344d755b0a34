-- materialized
-- One row per HTTP request that carried an MCP method, with the span in which the server handled that method.
-- MCP's SDK hangs that span under its own client's, so the HTTP pair is beside it, and would be a second execution.
-- Empty unless: from otlp.links where is_mcp_handler and is_start
-- Columns: node_id bigint, handler_id bigint
with handled as (
    select
        node_id,
        parent_id
    from otlp.links
    where is_mcp_handler and is_start
),

-- Of several under one client, as after a retry, the first takes all its requests.
handlers as materialized (
    select
        handled.parent_id as client_id,
        spans.service,
        arg_min(spans.node_id, (spans.started_at, spans.span_id)) as handler_id
    from otlp.sent_spans as spans
    inner join handled on spans.node_id = handled.node_id
    semi join otlp.links as clients on handled.parent_id = clients.node_id and clients.is_sdk_client
    group by handled.parent_id, spans.service
),

senders as (
    select
        links.parent_id as client_id,
        links.node_id as sender_id
    from otlp.links as links
    semi join handlers on links.parent_id = handlers.client_id
    where not links.is_start
    union
    select
        client_id,
        client_id as sender_id
    from handlers
),

requests as (
    select
        links.node_id,
        senders.client_id
    from otlp.links as links
    inner join senders on links.parent_id = senders.sender_id
    where links.is_start and links.serves_http and not links.is_mcp_handler
)

select
    requests.node_id,
    arg_min(handlers.handler_id, handlers.client_id) as handler_id
from otlp.sent_spans as spans
inner join requests on spans.node_id = requests.node_id
inner join handlers on requests.client_id = handlers.client_id and spans.service = handlers.service
group by requests.node_id
