-- One span of an execution, with the place of its line in its file. A span from an export has no byte_offset.
-- row_key finds the span within that line.
select
    lower(lpad(hex(spans.parent_span_id), 16, '0')) as parent_span_id,
    spans.name,
    spans.role,
    spans.kind,
    spans.scope,
    spans.resource_attributes,
    list_filter(
        string_split(concat_ws(chr(30), spans.attributes, spans.asked_attributes, spans.resource_attributes), chr(30)),
        lambda pair: pair != '' and not regexp_full_match(split_part(pair, chr(31), 1), dropped.pattern)
    ) as attributes,
    segments.file_number,
    spans.byte_offset,
    spans.byte_length,
    concat(
        lower(lpad(hex(spans.trace_high), 16, '0') || lpad(hex(spans.trace_low), 16, '0')),
        $span_id,
        spans.kind = 'server'
    ) as row_key
from flat.spans as spans
inner join otlp.outline as outline on spans.node_id = outline.node_id and outline.start_id = $start_id
inner join given.segments as segments on spans.part = segments.part and spans.piece = segments.piece
cross join given.dropped_attributes as dropped
where spans.span_id = ('0x' || $span_id)::ubigint::bit::bigint
