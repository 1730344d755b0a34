-- One row per span that an export keeps.
-- Spans are kept as they were sent, so that one whose parent comes later still finds it. A trace is kept whole if any
-- of its executions is, since a part of it would read as something else. So is one that is still in flight, and, unless
-- the export is for some tenants or applications, one that is only housekeeping.
with counted as (
    select start_id
    from otlp.owners as owners
    semi join database.executions as kept on owners.record_id = kept.node_id
    where not exists (select 1 from given.focus) or owners.record_id in (
        select node_id from staging.executions
        where application in (select application from given.focus)
    )
),

-- A trace whose top is under a span that it links to is a part of that span's execution.
tops as (
    select start_id as node_id from counted
    union all
    select node_id
    from otlp.walk
    semi join counted using (start_id)
    semi join otlp.other_parents using (node_id)
),

traces as (
    select
        spans.trace_high,
        spans.trace_low
    from otlp.sent_spans as spans
    semi join tops on spans.node_id = tops.node_id
    union all
    select * exclude (is_in_window) from otlp.in_flight
    where is_in_window
    union all
    select * exclude (node_id) from otlp.chores_in_window
    where
        not exists (select 1 from given.focus) and not exists (select 1 from given.tenants)
        and not exists (select 1 from given.conditions)
)

select
    spans.node_id,
    spans.part,
    spans.piece,
    spans.started_at,
    spans.trace_high,
    spans.trace_low,
    spans.span_id,
    spans.kind
from otlp.kept_spans as spans
semi join traces on spans.trace_high = traces.trace_high and spans.trace_low = traces.trace_low
