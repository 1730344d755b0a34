-- One row per span of the wanted executions. Only a span that counts as a model call has tokens and a cost.
-- $parts are those that hold the spans, so that no other file is read. DuckDB skips files for `list_position`, where
-- it would turn `in` into a join. Times are in microseconds.
with outline as materialized (
    select * from otlp.outline
    where start_id in (select unnest($record_ids::json::bigint[]))
),

steps as (
    select * from otlp.steps
    where node_id in (select unnest($record_ids::json::bigint[]))
),

costs as (
    select * from otlp.costs
    where node_id in (select unnest($record_ids::json::bigint[]))
)

select
    outline.*,
    lower(lpad(hex(spans.span_id), 16, '0')) as span_id,
    spans.name,
    spans.role,
    spans.agent,
    spans.tool,
    spans.peer_kind,
    epoch_us(spans.started_at) as start_us,
    epoch_us(spans.ended_at) as end_us,
    spans.error_message,
    coalesce(nullif(costs.model, 'unknown'), spans.model, spans.requested_model) as model,
    steps.input_tokens,
    steps.output_tokens,
    steps.cache_read_tokens,
    costs.cost_usd::double as usd,
    costs.cost_source = 'unpriced' as is_unpriced,
    if(
        $with_attributes,
        list_filter(
            string_split(concat_ws(chr(30), spans.attributes, spans.asked_attributes), chr(30)),
            lambda pair: pair != '' and not regexp_full_match(split_part(pair, chr(31), 1), dropped.pattern)
        ),
        null
    ) as attributes
from flat.spans as spans
inner join outline on spans.node_id = outline.node_id
left join steps on outline.start_id = steps.node_id and outline.model_position = steps.position
left join costs on outline.start_id = costs.node_id and outline.model_position = costs.position
cross join given.dropped_attributes as dropped
where list_position($parts::json::bigint[], spans.part) > 0
order by outline.start_id, spans.started_at, spans.span_id
