-- materialized
-- One row per service, with its name as an application. This is learned across traces, from all spans.
-- An export that kept no namespaces has null there, which shares a name with no other service.
with resources as (
    select * from otlp.seen_services
    union all by name
    select * from given.otlp_told
),

seen as (
    select
        service,
        service_namespace,
        min(sampled_share) as sampled_share,
        list(distinct environment) as environments
    from resources
    group by service, service_namespace
)

select
    *,
    if(
        service_namespace != '' and count(service_namespace) over (partition by service) > 1,
        service_namespace || '/' || service,
        service
    ) as application,
    exists(
        select 1 from given.pass_through as marked
        where marked.application in (seen.service, seen.service_namespace || '/' || seen.service)
    ) as is_proxy
from seen
