-- materialized
-- One row per host and port whose every answered call led to one application. This is learned across traces.
with addresses as (
    select * from otlp.seen_addresses
    union all
    select * from given.otlp_told
    where peer_host is not null
)

select
    addresses.peer_host,
    addresses.peer_port,
    min(services.application) as application
from addresses
inner join otlp.services as services
    on
        addresses.service = services.service
        and addresses.service_namespace is not distinct from services.service_namespace
group by addresses.peer_host, addresses.peer_port
having count(distinct services.application) = 1
