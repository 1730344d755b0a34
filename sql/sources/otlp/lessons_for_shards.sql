-- What each shard must be told, as rows of given.otlp_told: the services and addresses that only other shards saw, and
-- that bear on it. An address does if it has an unanswered call to it. A service does if it shares its name with one
-- that the shard saw, asked for, or is told of.
with services as (
    select distinct
        service,
        service_namespace
    from otlp.seen_services
),

seen as (select distinct * replace (0 as shard) from otlp.seen_addresses),

addresses as (
    select distinct
        asked.shard,
        seen.* exclude (shard)
    from otlp.asked_peers as asked
    inner join seen
        on asked.peer_host = seen.peer_host and asked.peer_port is not distinct from seen.peer_port
),

names as (
    select
        shard,
        unnest([peer_service, peer_target, peer_host]) as name
    from otlp.asked_peers
    union
    select
        shard,
        service as name
    from (
        select * from otlp.seen_services
        union all by name
        select * from addresses
    ) as known
),

spellings as (
    select
        service,
        unnest([service, service_namespace || '/' || service]) as name
    from services
),

lessons as (
    select * from addresses
    union all by name
    select
        names.shard,
        services.*
    from names
    inner join spellings on names.name = spellings.name
    inner join services on spellings.service = services.service
)

select * from lessons
except
select
    shard,
    service,
    service_namespace,
    peer_host,
    peer_port
from (
    select * from otlp.seen_services
    union all by name
    select * from otlp.seen_addresses
) as own
order by all
