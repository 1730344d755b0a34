-- The peers of the calls that no service answered directly. Other shards may know whose they are.
-- Empty unless: from otlp.contents where has_peers
-- Columns: peer_service varchar, peer_target varchar, peer_host varchar, peer_port bigint
select distinct
    spans.peer_service,
    spans.peer_target,
    spans.peer_host,
    spans.peer_port
from otlp.sent_spans as spans
anti join otlp.links as receivers on spans.node_id = receivers.parent_id and receivers.is_start
where spans.peer_kind is null and coalesce(spans.peer_service, spans.peer_target, spans.peer_host) is not null
