-- materialized
-- One row per call that spans tell of, from one execution to another. One between two records is theirs to tell.
select
    spans.receiver_id,
    spans.node_id,
    spans.start_id,
    spans.tool_id,
    spans.started_at,
    spans.ended_at,
    coalesce(spans.is_failed, receivers.is_failed) as is_failed,
    coalesce(tools.name, receivers.workflow) as tool,
    agents.name as component,
    coalesce(own_rows.idempotency_key, receivers.recorded_key, receivers.execution_id) as idempotency_key,
    own_rows.receiver_id is not null as is_in_record,
    callers.application,
    coalesce(own_rows.execution_id, callers.execution_id) as execution_id,
    callers.workflow,
    receivers.application as receiver_application,
    receivers.execution_id as receiver_execution_id,
    receivers.record_id as receiver_record_id,
    receivers.hops,
    callers.application = receivers.application as is_internal
from otlp.call_spans as spans
inner join otlp.executions as receivers on spans.receiver_id = receivers.start_id
inner join otlp.executions as callers on spans.start_id = callers.start_id
left join otlp.named_spans as tools on spans.tool_id = tools.node_id
left join otlp.named_spans as agents on spans.agent_id = agents.node_id
left join otlp.recorded_tool_calls as own_rows on spans.receiver_id = own_rows.receiver_id
where callers.record_id is null or receivers.record_id is null
