-- One row per execution that has attributes which `[attributes] keep` names, with those of all its spans.
-- Empty unless: from otlp.contents where has_asked_attributes
-- Columns: start_id bigint, pairs varchar
select
    places.start_id,
    string_agg(spans.asked_attributes, chr(30) order by places.depth, spans.started_at, spans.span_id) as pairs
from otlp.places as places
inner join otlp.sent_spans as spans on places.node_id = spans.node_id
where spans.asked_attributes is not null
group by places.start_id
