-- One row per other key that a span has: each trace that it links to, and the run whose record tells of it too.
with linking as (
    select
        trace_high,
        trace_low,
        started_at,
        unnest(string_split(links, ',')) as link
    from loaded.spans
    where links is not null
)

select
    hash(trace_high, trace_low) as key,
    started_at,
    hash(('0x' || link[:16])::ubigint::bit::bigint, ('0x' || link[17:32])::ubigint::bit::bigint) as other_key
from linking
where length(link) = 48
union all
select
    hash(trace_high, trace_low) as key,
    started_at,
    hash(run_id) as other_key
from loaded.spans
where run_id is not null
