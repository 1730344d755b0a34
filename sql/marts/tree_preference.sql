-- materialized
-- One row per listed tree. The page prefers failed trees, then the slowest and the costliest in turn.
with ranked as (
    select
        trees.root_id,
        trees.has_failure,
        trees.edges,
        row_number() over (order by trees.started_at, trees.execution_id, trees.application, trees.tenant_id) as age,
        trees.duration_ms,
        trees.total_spend_usd as spend_usd
    from marts.trees as trees
    where trees.is_listed
),

placed as (
    select
        root_id,
        has_failure,
        edges,
        least(
            row_number() over (partition by has_failure order by duration_ms desc nulls last, age asc) * 2,
            row_number() over (partition by has_failure order by spend_usd desc, age asc) * 2 + 1
        ) as place
    from ranked
)

select
    root_id,
    edges,
    row_number() over (order by has_failure desc, place asc) as preference
from placed
