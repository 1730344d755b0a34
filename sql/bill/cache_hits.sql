-- One row per step whose cache ever hit, with a list for each sum over its hours. The lists of one row share an order.
with hours as (
    select
        application,
        workflow,
        step,
        hour_ms,
        sum(executions)::bigint as executions,
        sum(hits)::bigint as hits,
        sum(hit_squares)::bigint as hit_squares
    from facts.hourly_cache_use
    group by all
)

select
    application,
    workflow,
    step,
    list(columns(* exclude (application, workflow, step)))
from hours
group by application, workflow, step
having sum(hits) > 0
order by application, workflow, step
