-- materialized
-- One row per call that spans tell of, from one execution to an application. One between two records is theirs to tell.
-- Calls are few, so only the executions and spans that they name are held for the joins.
with executions as materialized (
    select * from otlp.executions
    where start_id in (select unnest([spans.start_id, spans.receiver_id]) from otlp.call_spans as spans)
),

names as materialized (
    select
        node_id,
        name
    from otlp.named_spans
    where node_id in (select unnest([spans.tool_id, spans.agent_id]) from otlp.call_spans as spans)
)

select
    spans.call_id,
    if(spans.is_linked, null, spans.receiver_id) as receiver_id,
    spans.node_id,
    spans.start_id,
    spans.is_in_model_call or gateways.entry_id is not null as is_model_call,
    if(is_model_call, null, spans.tool_id) as tool_id,
    spans.started_at,
    spans.ended_at,
    spans.is_failed,
    spans.is_linked,
    coalesce(if(is_model_call, null, tools.name), receivers.workflow, spans.name) as tool,
    agents.name as component,
    case
        when spans.receiver_id is null or spans.is_linked
            then concat_ws(
                ':', callers.execution_id, lower(lpad(hex(spans.span_id), 16, '0')), receivers.execution_id
            )
        else coalesce(own_rows.idempotency_key, receivers.recorded_key, receivers.execution_id)
    end as idempotency_key,
    own_rows.call_id is not null as is_in_record,
    callers.application,
    coalesce(own_rows.execution_id, callers.execution_id) as execution_id,
    callers.workflow,
    coalesce(receivers.application, spans.peer_application) as receiver_application,
    receivers.execution_id as receiver_execution_id,
    if(spans.is_linked, null, receivers.record_id) as receiver_record_id,
    receivers.hops,
    -- A proxy has an execution of its own only where its caller is not traced, and is no end of an edge even then.
    callers.application = receiver_application or callers.is_proxy as is_internal
from otlp.call_spans as spans
left join executions as receivers on spans.receiver_id = receivers.start_id
inner join executions as callers on spans.start_id = callers.start_id
left join names as tools on spans.tool_id = tools.node_id
left join names as agents on spans.agent_id = agents.node_id
left join otlp.recorded_tool_calls as own_rows on spans.call_id = own_rows.call_id
left join otlp.gateway_entries as gateways on spans.receiver_id = gateways.entry_id
where spans.dependency is null and (callers.record_id is null or receivers.record_id is null)
