-- The topmost span of each piece of housekeeping that began within the window.
select
    spans.node_id,
    spans.trace_high,
    spans.trace_low
from otlp.spans_in_window as spans
semi join otlp.chores as chores on spans.node_id = chores.chore_id
