select
    trees.execution_id,
    trees.application,
    reached.applications,
    trees.executions,
    trees.stubs
from marts.trees as trees
inner join marts.tree_applications as reached on trees.root_id = reached.root_id
where trees.is_listed
order by trees.started_at, trees.execution_id, trees.application, trees.tenant_id
