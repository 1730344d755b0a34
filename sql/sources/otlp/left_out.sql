-- materialized
-- One row per span that does not count: an extra copy, or one that --environment leaves out.
-- A span that names no environment goes with the rest of its trace.
with repeated as (
    -- Finds the few ids that repeat, so that only their copies are sorted.
    select hash(trace_low, span_id) as id_hash
    from otlp.sent_spans
    group by id_hash
    having count(*) > 1
),

extra_copies as (
    select spans.node_id
    from otlp.sent_spans as spans
    semi join repeated on hash(spans.trace_low, spans.span_id) = repeated.id_hash
    qualify row_number() over (
        partition by spans.trace_high, spans.trace_low, spans.span_id
        order by spans.ended_at desc nulls last, spans.node_id asc
    ) > 1
),

judged as (
    select
        spans.node_id,
        spans.trace_high,
        spans.trace_low,
        spans.environment = chosen.name as is_chosen
    from otlp.sent_spans as spans
    cross join given.environment as chosen
)

select node_id from extra_copies
union all
select node_id
from judged
qualify not coalesce(is_chosen, bool_or(is_chosen) over (partition by trace_high, trace_low))
