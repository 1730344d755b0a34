select
    tool_calls.*,
    tool_calls.root_started_at as record_started_at,
    nodes.node,
    nodes.record_node
from old.tool_calls as tool_calls
inner join upgraded.nodes as nodes using (application, tenant_id, root_execution_id, execution_id)
