-- One row per span, with the hash that stands for its trace.
select
    node_id,
    started_at,
    hash(trace_high, trace_low) as key
from loaded.spans
