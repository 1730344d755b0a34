-- The oldest execution with this id, root or child, and the root of the tree that its record is in.
-- A trace's id finds the executions `<trace>:<span>`, and first one that is the root of a tree.
select
    nodes.record_id,
    places.root_id,
    nodes.execution_id
from staging.nodes as nodes
left join marts.tree_nodes as places on nodes.record_id = places.node_id
where
    (
        nodes.execution_id = $execution_id
        or (
            regexp_full_match($execution_id, '[0-9a-fA-F]{15,32}(:[0-9a-fA-F]{16})?')
            and starts_with(
                nodes.execution_id,
                lower(lpad(split_part($execution_id, ':', 1), 32, '0') || ':' || split_part($execution_id, ':', 2))
            )
        )
    )
    and nodes.application = coalesce($application, nodes.application)
    and nodes.tenant_id = coalesce($tenant_id, nodes.tenant_id)
order by
    case when nodes.execution_id = $execution_id then 0 when places.root_id = nodes.record_id then 1 else 2 end,
    nodes.record_started_at, nodes.record_execution_id, nodes.application, nodes.tenant_id, nodes.node_id
limit 1
