-- materialized
-- One row per span that does not count: an extra copy, or one that --environment leaves out.
-- A span that names no environment goes with the rest of its trace.
with judged as (
    select
        spans.node_id,
        spans.trace_high,
        spans.trace_low,
        spans.environment = chosen.name as is_chosen
    from otlp.sent_spans as spans
    cross join given.environment as chosen
)

select node_id
from otlp.repeated_spans
where is_extra
union all
select node_id
from judged
qualify not coalesce(is_chosen, bool_or(is_chosen) over (partition by trace_high, trace_low))
