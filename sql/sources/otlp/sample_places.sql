-- For each example, the span that has its input and its decision, in the order in which the files can be read.
with examples as (
    select unnest($examples::json::struct(input_hash varchar, execution_id varchar, decision varchar)[]) as example
),

wanted as (
    select unnest(example) from examples
)

select
    spans.file_number,
    spans.byte_offset,
    spans.byte_length,
    spans.line,
    spans.row_key,
    wanted.input_hash
from otlp.filed_spans as spans
inner join wanted
    on spans.execution_id = wanted.execution_id and lower(lpad(hex(spans.input_hash), 16, '0')) = wanted.input_hash
where spans.byte_offset is not null
qualify
    row_number() over (
        partition by wanted.input_hash
        order by spans.decision is not distinct from wanted.decision desc, spans.started_at asc, spans.span_id asc
    ) = 1
order by spans.file_number, spans.byte_offset
