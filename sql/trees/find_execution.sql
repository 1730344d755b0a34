-- The oldest execution with this id, root or child, and the root of the tree that its record is in.
select
    nodes.record_id,
    places.root_id
from staging.nodes as nodes
left join staging.tree_places as places on nodes.record_id = places.node_id
where
    nodes.execution_id = $execution_id
    and nodes.application = coalesce($application, nodes.application)
    and nodes.tenant_id = coalesce($tenant_id, nodes.tenant_id)
order by nodes.record_started_at, nodes.record_execution_id, nodes.application, nodes.tenant_id, nodes.node_id
limit 1
