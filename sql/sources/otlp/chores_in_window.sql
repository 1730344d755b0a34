-- The topmost span of each piece of housekeeping that began within the window.
select
    spans.node_id,
    spans.trace_high,
    spans.trace_low
from otlp.sent_spans as spans
semi join otlp.chores as chores on spans.node_id = chores.chore_id
cross join given.time_window as time_window
where spans.started_at >= time_window.since and spans.started_at < time_window.until
