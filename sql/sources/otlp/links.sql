-- materialized
-- One row per span, with its parent's node and the little that the walk down a trace needs to know of it.
-- An orphan's parent is not in the inputs. is_start is true where that alone shows that it starts an execution.
with parents as (
    select
        node_id,
        trace_high,
        trace_low,
        span_id,
        hash(service) as service_hash
    from otlp.kept_spans
)

select
    spans.node_id,
    parents.node_id as parent_id,
    spans.parent_span_id is not null and parents.node_id is null as is_orphan,
    case
        when spans.parent_span_id is null or spans.has_remote_parent then true
        when parents.node_id is null then spans.kind = 'server' and spans.http_method is not null
        else parents.service_hash != hash(spans.service)
    end as is_start,
    coalesce(spans.role = 'model', false) as is_model,
    coalesce(spans.role = 'tool', false) as is_tool,
    coalesce(spans.role = 'agent', false) as is_agent,
    coalesce(spans.role = 'agent', false) and spans.agent is not null as is_named_agent,
    coalesce(spans.input_tokens, spans.output_tokens, spans.cache_read_tokens, spans.cost_usd) is not null as has_usage
from otlp.kept_spans as spans
left join parents
    on
        spans.trace_high = parents.trace_high
        and spans.trace_low = parents.trace_low
        and spans.parent_span_id = parents.span_id
