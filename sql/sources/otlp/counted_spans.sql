-- The spans of the executions that count, each with its execution's key and its own ids as text.
select
    spans.*,
    owners.is_recorded,
    executions.application,
    executions.application_version,
    executions.tenant_id as execution_tenant_id,
    executions.execution_id,
    lower(lpad(hex(spans.trace_high), 16, '0') || lpad(hex(spans.trace_low), 16, '0')) as trace_hex,
    lower(lpad(hex(spans.span_id), 16, '0')) as span_hex,
    segments.file_number,
    segments.lines_before + spans.line as line_number
from otlp.placed_spans as spans
inner join otlp.owners as owners on spans.start_id = owners.start_id
inner join staging.executions as executions on owners.record_id = executions.node_id
inner join given.segments as segments on spans.part = segments.part and spans.piece = segments.piece
