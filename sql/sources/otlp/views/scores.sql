-- One row per `gen_ai.evaluation.result` event on a span of an execution that counts.
-- key: application, tenant_id, execution_id, span_id, position
--   application
--   application_version
--   tenant_id
--   execution_id varchar: The execution that it scores.
--   root_execution_id varchar: The same as execution_id, for joins from other views.
--   span_id varchar: The span that has the event.
--   position bigint: Its place among that span's scores, from 1.
--   name varchar: What was judged, from `gen_ai.evaluation.name`, or null.
--   value double: The score as a number, or null.
--   label varchar: The score as a word, such as `pass`, or null.
--   started_at timestamptz: When that span started.
with listed as (
    select
        *,
        scores::json::struct(name varchar, value varchar, label varchar)[] as events
    from otlp.counted_spans
    where scores is not null
)

select
    application,
    application_version,
    tenant_id,
    execution_id,
    execution_id as root_execution_id,
    span_id,
    generate_subscripts(events, 1) as position,
    unnest(events).name as name,
    try_cast(unnest(events).value as double) as value,
    unnest(events).label as label,
    started_at
from listed
