-- materialized
-- One row per trace that is still arriving: it has a recent span in a file that is being written, and a missing parent.
-- Empty unless: from given.being_written
-- Columns: trace_high bigint, trace_low bigint, is_in_window boolean
with pieces as (
    select
        segments.part,
        segments.piece,
        files.recent_since
    from given.segments as segments
    inner join given.being_written as files on segments.file_number = files.file_number
),

recent as (
    select
        spans.trace_high,
        spans.trace_low
    from otlp.kept_spans as spans
    inner join pieces on spans.part = pieces.part and spans.piece = pieces.piece
    where greatest(spans.started_at, spans.ended_at) >= pieces.recent_since
),

in_traces as materialized (
    select
        trace_high,
        trace_low,
        span_id,
        parent_span_id,
        started_at
    from otlp.kept_spans
    semi join recent using (trace_high, trace_low)
)

select
    spans.trace_high,
    spans.trace_low,
    bool_or(spans.started_at >= time_window.since and spans.started_at < time_window.until) as is_in_window
from in_traces as spans
left join in_traces as parents
    on
        spans.trace_high = parents.trace_high
        and spans.trace_low = parents.trace_low
        and spans.parent_span_id = parents.span_id
cross join given.time_window as time_window
group by spans.trace_high, spans.trace_low
having bool_or(spans.parent_span_id is not null and parents.span_id is null)
