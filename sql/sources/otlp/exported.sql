-- materialized
-- One row per span that an export keeps, with its number there, which follows those of the executions.
select
    node_id,
    part,
    piece,
    (select count(*) from database.numbers)
    + row_number() over (order by started_at, trace_high, trace_low, span_id, kind) as node
from otlp.spans_to_export
