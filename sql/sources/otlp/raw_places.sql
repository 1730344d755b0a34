-- Where the line of each span lies, in the order in which the files can be read.
select
    spans.trace_id,
    spans.span_id,
    spans.application,
    spans.tenant_id,
    spans.execution_id,
    spans.name,
    spans.started_at,
    file_names.file,
    spans.line,
    spans.file_number,
    spans.byte_offset,
    spans.byte_length,
    spans.byte_length // count(*) over (partition by spans.file_number, spans.byte_offset) as row_bytes,
    spans.row_key
from otlp.filed_spans as spans
inner join given.file_names as file_names on spans.file_number = file_names.file_number
where spans.byte_offset is not null  -- one that is kept in an export has no line to read
order by spans.file_number, spans.byte_offset, spans.node_id
