-- One row per caller and receiver. quantile_disc is the nearest rank: a duration that was really seen.
select
    caller,
    receiver,
    count(*) as calls,
    count(*) filter (where is_failed) as failed_calls,
    quantile_disc(duration_ms, 0.95) filter (where duration_ms >= 0) as p95_duration_ms,
    list_sort(list(distinct workflow)) as workflows,
    coalesce(list_sort(list(distinct tool) filter (where tool is not null)), []) as tools
from marts.calls
group by caller, receiver
