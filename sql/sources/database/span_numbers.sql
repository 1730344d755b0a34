-- materialized
-- One row per span that an export keeps, with its number there, which follows those of the executions.
-- Spans are kept as they were sent, so that one whose parent comes later still finds it. A trace is kept whole if any
-- of its executions is, since a part of it would read as something else.
with counted as (
    select start_id
    from otlp.owners as owners
    semi join database.executions as kept on owners.record_id = kept.node_id
    where not exists (select 1 from given.focus) or owners.record_id in (
        select node_id from staging.executions
        where application in (select application from given.focus)
    )
),

traces as (
    select
        spans.trace_high,
        spans.trace_low
    from otlp.sent_spans as spans
    semi join counted on spans.node_id = counted.start_id
)

select
    spans.node_id,
    (select count(*) from database.numbers)
    + row_number() over (order by spans.started_at, spans.trace_high, spans.trace_low, spans.span_id) as node
from otlp.kept_spans as spans
semi join traces on spans.trace_high = traces.trace_high and spans.trace_low = traces.trace_low
