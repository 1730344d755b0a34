-- materialized
-- One row per execution, with what its own spans say of it.
with inner_spans as (
    select * from otlp.placed_spans
    where depth > 0 and coalesce(workflow, run_id, tenant_id, thread_id, user_id) is not null
),

-- These hold where the starting span itself says nothing. arg_min passes over nulls.
labels as (
    select
        start_id,
        arg_min(workflow, (depth, started_at, span_id)) as workflow,
        arg_min(run_id, (depth, started_at, span_id)) as run_id,
        arg_min(tenant_id, (started_at, span_id)) as tenant_id,
        arg_min(thread_id, (started_at, span_id)) as thread_id,
        arg_min(user_id, (started_at, span_id)) as user_id
    from inner_spans
    group by start_id
),

-- Of agents side by side, as after a handoff or a retry, the first gives the name.
outermost_agents as (
    select
        start_id,
        arg_min(name, (depth, started_at, span_id)) as name
    from otlp.named_spans
    where not is_tool
    group by start_id
)

select
    spans.node_id as start_id,
    spans.parent_id as caller_span_id,
    spans.part,
    spans.piece,
    spans.line,
    spans.span_id,
    concat(
        lower(lpad(hex(spans.trace_high), 16, '0') || lpad(hex(spans.trace_low), 16, '0')),
        ':',
        lower(lpad(hex(spans.span_id), 16, '0'))
    ) as execution_id,
    services.application,
    services.is_proxy,
    spans.service_version as application_version,
    coalesce(
        spans.workflow,
        labels.workflow,
        outermost_agents.name,
        nullif(concat_ws(' ', spans.http_method, spans.http_route), concat(spans.http_method)),
        -- Without the query, and with no segment of the path that is a number, has a long one, or is a hash or a UUID.
        regexp_replace(
            regexp_replace(spans.name, '(/[^?]*)\?.*', '\1'),
            '(?i)/(?:[^/]*(?:\d{4}|[0-9a-f]{8}-[0-9a-f]{4}-)[^/]*|(?:\d+|[0-9a-f]{12,})\b)',
            '/{id}',
            'g'
        )
    ) as workflow,
    coalesce(spans.run_id, labels.run_id) as run_id,
    coalesce(spans.tenant_id, labels.tenant_id, spans.resource_tenant_id) as tenant_id,
    coalesce(spans.thread_id, labels.thread_id, spans.resource_thread_id) as thread_id,
    coalesce(spans.user_id, labels.user_id, spans.resource_user_id) as user_id,
    spans.started_at,
    spans.ended_at,
    tops.start_id is not null as is_failed,
    if(spans.http_status >= 400, spans.http_status, null) as http_status
from otlp.placed_spans as spans
left join labels on spans.node_id = labels.start_id
left join outermost_agents on spans.node_id = outermost_agents.start_id
left join otlp.failed_tops as tops on spans.node_id = tops.start_id
inner join otlp.services as services
    on spans.service = services.service and spans.service_namespace is not distinct from services.service_namespace
where spans.depth = 0
