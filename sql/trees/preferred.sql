-- The $most listed trees that the page prefers: failed trees first, and then the slowest and the costliest in turn.
-- Each set of edges also gets its slowest or its costliest tree, which is a failed one if there is any.
with listed as not materialized (
    select * from marts.trees
    where is_listed
),

-- The duration and the spend that rank at $most, for failed trees and for the rest. They are null if there are fewer
-- trees. Only trees that reach one of these bars, or the peak of their set of edges, need to be sorted.
bars as (
    select
        has_failure,
        list_extract(max(duration_ms, least($most, 100000)), $most) as duration_ms,
        list_extract(max(total_spend_usd, least($most, 100000)), $most) as spend_usd
    from listed
    group by has_failure
),

peaks as (
    select
        has_failure,
        hash(edges) as edge_set,
        max(duration_ms) as duration_ms,
        max(total_spend_usd) as spend_usd
    from listed
    group by all
),

candidates as (
    select
        listed.root_id,
        listed.has_failure,
        listed.edges,
        listed.duration_ms,
        listed.total_spend_usd as spend_usd,
        row_number() over (order by listed.started_at, listed.execution_id, listed.application, listed.tenant_id) as age
    from listed
    inner join bars on listed.has_failure = bars.has_failure
    inner join peaks on listed.has_failure = peaks.has_failure and hash(listed.edges) = peaks.edge_set
    where
        bars.duration_ms is null
        or listed.duration_ms >= least(bars.duration_ms, peaks.duration_ms)
        or listed.total_spend_usd >= least(bars.spend_usd, peaks.spend_usd)
),

placed as (
    select
        *,
        least(
            row_number() over (partition by has_failure order by duration_ms desc nulls last, age asc) * 2,
            row_number() over (partition by has_failure order by spend_usd desc, age asc) * 2 + 1
        ) as place
    from candidates
),

ranked as (
    select
        root_id,
        row_number() over (order by has_failure desc, place asc) as preference,
        edges
    from placed
)

select * from ranked
qualify preference <= $most or preference = min(preference) over (partition by edges)
order by preference
