-- materialized
-- One row per execution, with the packed attributes of its resource, and those of its own spans: the starting span's,
-- then its agents', the outermost first, and then any that `[attributes] keep` names.
with of_agents as (
    select
        start_id,
        string_agg(attributes, chr(30) order by depth, started_at, span_id) as pairs
    from otlp.placed_spans
    where depth > 0 and role = 'agent' and attributes is not null
    group by start_id
)

select
    spans.start_id,
    spans.environment,
    spans.resource_attributes as of_resource,
    nullif(concat_ws(chr(30), spans.attributes, of_agents.pairs, asked.pairs), '') as of_spans
from otlp.placed_spans as spans
left join of_agents on spans.start_id = of_agents.start_id
left join otlp.asked_attributes as asked on spans.start_id = asked.start_id
where spans.depth = 0
