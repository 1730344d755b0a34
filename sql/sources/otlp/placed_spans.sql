-- The spans that count, each with its place.
select
    spans.*,
    places.* exclude (node_id)
from otlp.sent_spans as spans
inner join otlp.places as places on spans.node_id = places.node_id
