select
    children.*,
    nodes.node,
    nodes.record_node,
    parents.node as parent_node
from old.child_executions as children
inner join upgraded.nodes as nodes using (application, tenant_id, root_execution_id, execution_id, depth)
inner join upgraded.nodes as parents
    on nodes.record_node = parents.record_node and nodes.parent_execution_id = parents.execution_id
qualify row_number() over (partition by nodes.node order by children.workflow, children.status) = 1
