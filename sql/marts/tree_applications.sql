-- One row per tree: its executions' applications depth first, then its stubs', each once.
with sightings as (
    select
        root_id,
        application,
        tree_order as seen_at
    from marts.tree_nodes
    union all
    select
        root_id,
        application,
        ((tree_order + 1) << 32) + position as seen_at  -- after every execution
    from marts.tree_stubs
),

first_sightings as (
    select
        root_id,
        application,
        min(seen_at) as seen_at
    from sightings
    group by all
)

select
    root_id,
    list(application order by seen_at, application) as applications
from first_sightings
group by root_id
