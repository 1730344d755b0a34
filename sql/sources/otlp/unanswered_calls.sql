-- The calls that nobody answered, each with the application that it was meant for, or else with a dependency.
-- This is where what was learned across traces is applied. A run that has a record tells of its calls itself.
-- Empty unless: from otlp.unanswered_spans
-- Columns: node_id bigint, peer_application varchar, dependency varchar
with applications as (
    select distinct application
    from otlp.services
    where not is_proxy
),

addresses as (
    select learned.*
    from otlp.learned_addresses as learned
    semi join applications on learned.application = applications.application
)

select
    spans.node_id,
    if(
        spans.peer_kind is null,
        coalesce(
            nullif(by_service.application, callers.application),
            nullif(by_target.application, callers.application),
            nullif(by_host.application, callers.application),
            nullif(addresses.application, callers.application)
        ),
        null
    ) as peer_application,
    if(peer_application is null, coalesce(spans.peer_service, spans.peer_target, spans.peer_host), null) as dependency
from otlp.starts as callers
inner join otlp.unanswered_spans as spans on callers.start_id = spans.start_id
anti join otlp.recorded_runs as recorded on spans.start_id = recorded.start_id
left join applications as by_service on spans.peer_service = by_service.application
left join applications as by_target on spans.peer_target = by_target.application
left join applications as by_host on spans.peer_host = by_host.application
left join
    addresses
    on spans.peer_host = addresses.peer_host and spans.peer_port is not distinct from addresses.peer_port
