-- materialized
-- One row per host and port, and service that answered a call to it.
-- Empty unless: from otlp.contents where has_peers
-- Columns: service varchar, service_namespace varchar, peer_host varchar, peer_port bigint
with answered as (
    select
        node_id,
        parent_id
    from otlp.links
    where parent_id is not null and (is_start or is_proxy)
),

addressed as materialized (
    select
        answered.node_id,
        senders.peer_host,
        senders.peer_port
    from otlp.sent_spans as senders
    inner join answered on senders.node_id = answered.parent_id
    where senders.peer_host is not null
)

select distinct
    receivers.service,
    receivers.service_namespace,
    addressed.peer_host,
    addressed.peer_port
from otlp.sent_spans as receivers
inner join addressed on receivers.node_id = addressed.node_id
