-- materialized
-- One row per span whose parent is not simply the span with its parent's id.
-- Empty unless: from otlp.span_links union all by name from otlp.repeated_spans where is_shared
-- Columns: node_id bigint, parent_id bigint, is_other_service boolean
with servers as materialized (
    select
        node_id,
        trace_high,
        trace_low,
        span_id,
        service,
        service_namespace
    from otlp.settled_spans as spans
    semi join otlp.repeated_spans as repeated on spans.node_id = repeated.node_id and repeated.is_shared
),

pairs as materialized (
    select
        servers.*,
        clients.node_id as client_id,
        (clients.service, clients.service_namespace) as client_service
    from otlp.settled_spans as clients
    inner join servers using (trace_high, trace_low, span_id)
    where clients.node_id != servers.node_id
)

-- Where a client's and a server's span share an id, the server's is under the client's.
select
    node_id,
    client_id as parent_id,
    true as is_other_service
from pairs
union all
-- What names that id as its parent is under the server's, unless it is of the client's service.
select
    spans.node_id,
    pairs.node_id as parent_id,
    (spans.service, spans.service_namespace) != (pairs.service, pairs.service_namespace) as is_other_service
from otlp.settled_spans as spans
inner join pairs
    on
        spans.trace_high = pairs.trace_high
        and spans.trace_low = pairs.trace_low
        and spans.parent_span_id = pairs.span_id
anti join pairs as moved on spans.node_id = moved.node_id
where (spans.service, spans.service_namespace) != pairs.client_service
union all
-- A span with no parent is under the first running span of its own service that it links to.
select
    node_id,
    arg_min(target_id, position) as parent_id,
    false as is_other_service
from otlp.span_links
anti join pairs using (node_id)
where was_running and not is_other_service
group by node_id
