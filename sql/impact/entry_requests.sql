-- The requests that passed through $application, as an execution or a stub, grouped by where they entered the mesh.
with roots as (
    select root_id
    from marts.tree_nodes
    where application = $application
    union
    select root_id
    from marts.tree_stubs
    where application = $application
),

-- An execution that is in no tree is a request too.
all_roots as (
    select
        executions.*,
        executions.application = $application or roots.root_id is not null as has_passed
    from staging.executions as executions
    left join roots on executions.node_id = roots.root_id
    where executions.node_id not in (
        select node_id from marts.tree_nodes
        where depth > 0
    )
)

select
    application,
    workflow,
    origin_application as called_by,
    count(*) filter (where has_passed) as requests,
    count(*) as all_requests,
    count(*) filter (where has_passed and status = 'failed') as failed,
    max(started_at) filter (where has_passed) as last_started_at,
    list_slice(list(execution_id order by started_at desc, execution_id desc) filter (where has_passed), 1, $most)
        as executions
from all_roots
group by application, workflow, origin_application
having requests > 0
order by requests desc, application asc, workflow asc, called_by asc nulls first
