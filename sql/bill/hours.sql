-- One row per hour in which anything ran, oldest first, with the own spend of $applications: a JSON list, or null for
-- all of them.
with hours as (
    select
        *,
        coalesce(list_contains($applications::json::varchar[], application), true) as is_asked
    from facts.hourly_spend
)

select
    hour_ms,
    sum(if(is_asked, usd, 0))::double as usd,
    sum(if(is_asked, unpriced_calls, 0))::bigint as unpriced_calls
from hours
group by hour_ms
order by hour_ms
