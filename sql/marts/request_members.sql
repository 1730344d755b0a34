-- marts.own_spend, with the request that each execution is part of and the workflow at which that came in.
-- A request is the root of a tree, or an execution that is in none.
with called as (
    select
        places.node_id,
        places.root_id,
        trees.application,
        trees.workflow
    from staging.tree_places as places
    inner join marts.trees as trees on places.root_id = trees.root_id
    where places.depth > 0
)

select
    executions.*,
    coalesce(called.root_id, executions.node_id) as request_id,
    called.root_id is null as is_request,
    coalesce(called.application, executions.application) as entry_application,
    coalesce(called.workflow, executions.workflow) as entry
from marts.own_spend as executions
left join called on executions.node_id = called.node_id
