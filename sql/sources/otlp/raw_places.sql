-- Where the line of each span lies, in the order in which the files can be read. row_key finds the span in its line.
select
    spans.trace_hex as trace_id,
    spans.span_hex as span_id,
    spans.application,
    spans.execution_tenant_id as tenant_id,
    spans.execution_id,
    spans.name,
    spans.started_at,
    file_names.file,
    spans.line_number as line,
    spans.file_number,
    spans.byte_offset,
    spans.byte_length,
    spans.byte_length // count(*) over (partition by spans.file_number, spans.byte_offset) as row_bytes,
    concat(spans.trace_hex, spans.span_hex, spans.kind = 'server') as row_key
from otlp.counted_spans as spans
inner join given.file_names as file_names on spans.file_number = file_names.file_number
where spans.byte_offset is not null  -- one that is kept in an export has no line to read
order by spans.file_number, spans.byte_offset, spans.node_id
