-- materialized
-- One row per application and dependency. `tool` is the tool through which most of its failed calls were made.
-- A tool that carries calls to another application is left out if none of its other calls succeeded: those are calls
-- to that application which got no answer.
with totals as (
    select
        application,
        kind,
        name,
        sum(calls)::bigint as calls,
        sum(carried_calls) as carried_calls,
        count(*) filter (where is_failed) as failed_calls,
        min(started_ms) as first_ms,
        max(started_ms) as last_ms,
        min(if(is_failed, started_ms, null)) as first_failed_ms,
        max(if(is_failed, started_ms, null)) as last_failed_ms,
        quantile_disc(duration_ms, 0.95) as p95_duration_ms
    from marts.dependency_calls
    group by all
),

through_tools as (
    select
        application,
        kind,
        name,
        tool,
        count(*) as failed_calls
    from marts.dependency_calls
    where is_failed and tool is not null
    group by application, kind, name, tool
    qualify row_number() over (partition by application, kind, name order by count(*) desc, tool asc) = 1
)

select
    totals.* exclude (carried_calls),
    through_tools.tool,
    coalesce(through_tools.failed_calls, 0) as failed_through_tool
from totals
left join through_tools using (application, kind, name)
where totals.calls > if(totals.carried_calls > 0, totals.failed_calls, 0)
