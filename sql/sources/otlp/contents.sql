-- materialized
-- One row per piece of a file and service that has spans in it, with which of the rarer things those spans hold. One
-- pass over the spans thus shows which rules have nothing to do. A cached part may also hold pieces of files that are
-- no longer among the inputs, and those are not `is_input`.
with summed as (
    select
        part,
        piece,
        service,
        service_namespace,
        environment,
        sampled_share,
        count(links) > 0 as has_links,
        count(usage_kind) > 0 as has_usage_kinds,
        count(unread_keys) > 0 as has_unread_keys,
        count(scores) > 0 as has_scores,
        count(asked_attributes) > 0 as has_asked_attributes,
        count(peer_service) + count(peer_target) + count(peer_host) > 0 as has_peers
    from flat.spans
    group by all
)

select
    *,
    (part, piece) in (select (segments.part, segments.piece) from given.segments as segments) as is_input
from summed
