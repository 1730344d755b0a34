select
    steps.*,
    steps.root_started_at as record_started_at,
    nodes.node,
    nodes.record_node
from old.steps as steps
inner join upgraded.nodes as nodes using (application, tenant_id, root_execution_id, execution_id)
