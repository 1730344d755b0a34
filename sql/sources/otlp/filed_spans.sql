-- The rows of otlp.counted_spans, each with its file and line. row_key finds the span within its line.
select
    spans.* replace (segments.lines_before + spans.line as line),
    segments.file_number,
    concat(spans.trace_id, spans.span_id, spans.kind = 'server') as row_key
from otlp.counted_spans as spans
inner join given.segments as segments on spans.part = segments.part and spans.piece = segments.piece
