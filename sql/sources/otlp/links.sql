-- materialized
-- One row per span, with its parent's node and the little that the walk down a trace needs to know of it.
-- An orphan's parent is not in the inputs. is_start is true where that alone shows that it starts an execution.
-- A proxy's spans join the execution that called it, so a call through it goes from its caller to its receiver.
with parents as (
    select
        spans.node_id,
        spans.trace_high,
        spans.trace_low,
        spans.span_id,
        spans.started_at,
        spans.ended_at,
        hash(spans.service) as service_hash,
        if(spans.service_namespace is null, null, hash(spans.service_namespace)) as namespace_hash
    from otlp.settled_spans as spans
    anti join otlp.repeated_spans as repeated on spans.node_id = repeated.node_id and repeated.is_shared
),

proxies as (
    select * from otlp.services
    where is_proxy
)

select
    spans.node_id,
    coalesce(others.parent_id, parents.node_id) as parent_id,
    spans.parent_span_id is not null and coalesce(others.parent_id, parents.node_id) is null as is_orphan,
    spans.kind = 'server' and spans.http_method is not null as serves_http,
    case
        when coalesce(others.parent_id, parents.node_id) is null
            then spans.parent_span_id is null or spans.has_remote_parent or serves_http
        when proxies.is_proxy then false
        when spans.has_remote_parent and spans.parent_span_id is not null then true
        else coalesce(
            others.is_other_service,
            parents.service_hash != hash(spans.service)
            or (spans.service_namespace is not null and parents.namespace_hash != hash(spans.service_namespace)),
            false
        )
    end as is_start,
    -- In any order of spans, a cycle has one that does not come after its parent. In this order nearly all others do.
    case
        when others.parent_id is not null then true
        when parents.started_at != spans.started_at then parents.started_at > spans.started_at
        when (parents.ended_at is distinct from spans.ended_at)
            then coalesce(parents.ended_at < spans.ended_at, spans.ended_at is null)
        else parents.node_id <= spans.node_id  -- A span is sent when it ends, so before its parent.
    end and coalesce(others.parent_id, parents.node_id) is not null as may_close_cycle,
    proxies.is_proxy is not null as is_proxy,
    spans.is_failed,
    coalesce(spans.role = 'model', false) as is_model,
    if(spans.role = 'tool', hash(spans.tool), null) as tool_hash,
    coalesce(spans.role = 'agent', false) as is_agent,
    coalesce(spans.role = 'agent', false) and spans.agent is not null as is_named_agent,
    coalesce(spans.sdk_part in ('mcp.client', 'a2a.client'), false) as is_sdk_client,
    coalesce(spans.sdk_part = 'mcp.handler', false) as is_mcp_handler,
    coalesce(spans.sdk_part = 'outcome', false) as is_outcome,
    case
        when spans.is_housekeeping then true
        when spans.path_hashes is null then false
        else coalesce(
            regexp_full_match(spans.http_route, (select paths.routes from given.housekeeping as paths))
            or regexp_full_match(spans.path_hashes, (select paths.hashed from given.housekeeping as paths)),
            false
        )
    end as is_housekeeping,
    coalesce(spans.peer_service, spans.peer_target, spans.peer_host) is not null as names_peer,
    coalesce(spans.input_tokens, spans.output_tokens, spans.cache_read_tokens, spans.cost_usd) is not null as has_usage
from otlp.settled_spans as spans
left join parents
    on
        spans.trace_high = parents.trace_high
        and spans.trace_low = parents.trace_low
        and spans.parent_span_id = parents.span_id
left join otlp.other_parents as others on spans.node_id = others.node_id
left join proxies
    on spans.service = proxies.service and spans.service_namespace is not distinct from proxies.service_namespace
