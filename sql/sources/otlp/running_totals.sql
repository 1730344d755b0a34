-- materialized
-- One row per span whose usage includes that of the one before it, with that earlier usage, which is taken off.
-- A model's total runs among its siblings, and an agent's among its tasks in the execution.
-- Empty unless: from otlp.contents where has_usage_kinds
-- Columns: node_id bigint, earlier struct(kind varchar, input bigint, output bigint, total bigint, cache_read bigint,
--   cache_write bigint)
with running as (
    select * from otlp.sent_spans
    where usage_kind in ('running', 'last')
),

series as (
    select
        node_id,
        input_tokens,
        output_tokens,
        lag({
            'kind': usage_kind,
            'input': input_tokens,
            'output': output_tokens,
            'total': total_tokens,
            'cache_read': cache_read_tokens,
            'cache_write': cache_write_tokens
        }) over (
            partition by start_id, if(is_model, parent_id, null), if(is_model, requested_model, name)
            order by started_at, span_id
        ) as earlier
    from otlp.places
    inner join running using (node_id)
)

select
    node_id,
    earlier
from series
where earlier.kind = 'running' and input_tokens >= earlier.input and output_tokens >= earlier.output
