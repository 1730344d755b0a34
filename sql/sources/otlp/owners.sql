-- The columns that a step, a tool call or a cost copies from its execution.
select
    start_id,
    record_id is not null as is_recorded,
    coalesce(record_id, start_id) as node_id,
    coalesce(record_id, start_id) as record_id,
    part,
    started_at as record_started_at,
    application,
    workflow
from otlp.executions
