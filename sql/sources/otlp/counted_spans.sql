-- The spans of the executions that count, each with its execution's key, its ids as text, and the figures that count.
with twins as (
    select
        node_id,
        bool_or(is_gateway) as is_gateway
    from otlp.twins
    group by node_id
),

calls as (
    select model_calls.*
    from otlp.model_calls as model_calls
    semi join otlp.owners as owners on model_calls.start_id = owners.start_id and not owners.is_recorded
    where model_calls.is_counted
)

select
    spans.node_id,
    spans.part,
    spans.piece,
    spans.line,
    spans.byte_offset,
    spans.byte_length,
    lower(lpad(hex(spans.trace_high), 16, '0') || lpad(hex(spans.trace_low), 16, '0')) as trace_id,
    lower(lpad(hex(spans.span_id), 16, '0')) as span_id,
    lower(lpad(hex(spans.parent_span_id), 16, '0')) as parent_span_id,
    executions.application,
    executions.application_version,
    spans.service,
    executions.tenant_id,
    executions.execution_id,
    spans.depth,
    spans.name,
    spans.kind,
    spans.scope,
    spans.environment,
    spans.role,
    agents.name as agent,
    spans.tool,
    spans.started_at,
    spans.ended_at,
    coalesce(spans.is_failed, false) as is_failed,
    spans.error_type,
    spans.error_message,
    calls.node_id is not null as is_counted,
    case
        when calls.node_id is not null or not spans.has_usage then null
        when owners.is_recorded then 'record'
        when twins.is_gateway then 'gateway'
        when twins.node_id is not null then 'twin'
        when spans.is_model then 'wrapper'
        else 'sum'
    end as not_counted_as,
    coalesce(calls.model, spans.model) as model,
    coalesce(calls.input_tokens, spans.input_tokens) as input_tokens,
    coalesce(calls.output_tokens, spans.output_tokens) as output_tokens,
    coalesce(calls.cache_read_tokens, spans.cache_read_tokens) as cache_read_tokens,
    coalesce(calls.cache_write_tokens, spans.cache_write_tokens) as cache_write_tokens,
    calls.cost_usd,
    spans.input_hash,
    spans.decision,
    spans.scores
from otlp.placed_spans as spans
inner join otlp.owners as owners on spans.start_id = owners.start_id
inner join staging.executions as executions on owners.record_id = executions.node_id
left join otlp.named_spans as agents on spans.agent_id = agents.node_id
left join calls on spans.node_id = calls.node_id
left join twins on spans.node_id = twins.node_id
