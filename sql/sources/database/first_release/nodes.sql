-- Numbers the executions depth first. The order of children was not kept, so they go by when their first step began.
with recursive first_steps as (
    select
        application,
        tenant_id,
        root_execution_id,
        execution_id,
        min(started_at) as started_at
    from old.steps
    where execution_id != root_execution_id
    group by all
),

ranked as (
    select
        application,
        tenant_id,
        root_execution_id,
        execution_id,
        children.parent_execution_id,
        children.depth,
        row_number() over (order by first_steps.started_at nulls last, execution_id) as place
    from old.child_executions as children
    left join first_steps using (application, tenant_id, root_execution_id, execution_id)
),

paths (application, tenant_id, root_execution_id, execution_id, parent_execution_id, depth, places) as (
    select
        application,
        tenant_id,
        root_execution_id,
        execution_id,
        null::varchar as parent_execution_id,
        0::bigint as depth,
        []::bigint[] as places
    from old.executions
    union all
    select
        ranked.* exclude (place),
        list_append(paths.places, ranked.place) as places
    from ranked
    inner join paths using (application, tenant_id, root_execution_id)
    where ranked.parent_execution_id = paths.execution_id and ranked.depth = paths.depth + 1
    qualify row_number() over (partition by ranked.place order by paths.places) = 1
),

numbered as (
    select
        * exclude (places),
        row_number() over (order by application, tenant_id, root_execution_id, places) as node
    from paths
)

select
    *,
    min(node) over (partition by application, tenant_id, root_execution_id) as record_node
from numbered
-- Rows were kept by id, so what two children of one id held cannot be told apart, and goes to the first.
qualify row_number() over (partition by application, tenant_id, root_execution_id, execution_id order by node) = 1
