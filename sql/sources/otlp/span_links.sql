-- materialized
-- One row per link from a span with no parent to a span in the inputs.
-- Empty unless: from otlp.contents where has_links
-- Columns: node_id bigint, target_id bigint, position bigint, is_other_service boolean, was_running boolean
with listed as (
    select
        node_id,
        service,
        service_namespace,
        started_at,
        unnest(string_split(links, ',')) as link,
        generate_subscripts(string_split(links, ','), 1) as position
    from otlp.settled_spans
    where links is not null
),

named as (
    select
        *,
        ('0x' || link[:16])::ubigint::bit::bigint as trace_high,
        ('0x' || link[17:32])::ubigint::bit::bigint as trace_low,
        ('0x' || link[33:])::ubigint::bit::bigint as span_id
    from listed
    where length(link) = 48
)

select
    named.node_id,
    targets.node_id as target_id,
    min(named.position) as position,
    named.service != targets.service or coalesce(named.service_namespace != targets.service_namespace, false)
        as is_other_service,
    named.started_at between targets.started_at and coalesce(targets.ended_at, 'infinity') as was_running
from otlp.settled_spans as targets
inner join named using (trace_high, trace_low, span_id)
anti join otlp.repeated_spans as repeated on targets.node_id = repeated.node_id and repeated.is_shared
where named.node_id != targets.node_id
group by all
