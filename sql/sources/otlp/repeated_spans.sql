-- materialized
-- One row per span whose id was sent more than once. Zipkin gives a client's span and its server's one id: where two
-- services sent them, they are no copies, and the server's is_shared.
with repeated as (
    -- Finds the few ids that repeat, so that only their copies are sorted.
    select hash(trace_high, trace_low, span_id) as id_hash
    from otlp.sent_spans
    group by id_hash
    having count(*) > 1
),

copies as (
    select
        spans.node_id,
        spans.trace_high,
        spans.trace_low,
        spans.span_id,
        spans.ended_at,
        spans.service_namespace is null as is_from_older_export,
        coalesce(spans.input_tokens, 0) + coalesce(spans.output_tokens, 0) as tokens,
        segments.file_number,
        segments.lines_before + spans.line as line,
        spans.kind = 'server' and coalesce(
            min(if(spans.kind = 'client', (spans.service, spans.service_namespace), null))
                over (partition by spans.trace_high, spans.trace_low, spans.span_id)
            != (spans.service, spans.service_namespace),
            false
        ) as is_shared
    from otlp.sent_spans as spans
    semi join repeated on hash(spans.trace_high, spans.trace_low, spans.span_id) = repeated.id_hash
    inner join given.segments as segments on spans.part = segments.part and spans.piece = segments.piece
)

-- The copy that counts ended last, then used most tokens, then was read first. An older export kept less of it.
select
    node_id,
    is_shared,
    row_number() over (
        partition by trace_high, trace_low, span_id, is_shared
        order by ended_at desc nulls last, tokens desc, is_from_older_export asc, file_number asc, line asc, node_id asc
    ) > 1 as is_extra
from copies
