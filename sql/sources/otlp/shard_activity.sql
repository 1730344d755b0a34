-- One row per span that is no extra copy, with when it was last active.
select
    spans.node_id,
    spans.part,
    spans.piece,
    spans.line,
    spans.started_at,
    greatest(spans.started_at, spans.ended_at) as active_at
from loaded.spans as spans
anti join otlp.repeated_spans as repeated on spans.node_id = repeated.node_id and repeated.is_extra
