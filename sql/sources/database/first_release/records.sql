select
    executions.*,
    executions.origin_idempotency_key as origin_key,
    nodes.node,
    files.piece
from old.executions as executions
inner join upgraded.nodes as nodes using (application, tenant_id, root_execution_id, execution_id)
inner join upgraded.files as files using (file)
