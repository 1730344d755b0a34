-- materialized
-- One row per host and port whose every answered call led to one application. This is learned across traces.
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

select
    addressed.peer_host,
    addressed.peer_port,
    min(services.application) as application
from otlp.sent_spans as receivers
inner join addressed on receivers.node_id = addressed.node_id
inner join otlp.services as services
    on
        receivers.service = services.service
        and receivers.service_namespace is not distinct from services.service_namespace
group by addressed.peer_host, addressed.peer_port
having count(distinct services.application) = 1
