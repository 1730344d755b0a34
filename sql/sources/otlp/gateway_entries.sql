-- One row per execution whose call was a model call: it is a gateway that repeated one, or a proxy before such.
-- Empty unless: from otlp.gateways
-- Columns: entry_id bigint
select distinct gateways.entry_id
from otlp.places as places
semi join otlp.twins as twins on places.node_id = twins.node_id and twins.is_gateway
inner join otlp.gateways as gateways on places.start_id = gateways.gateway_id
