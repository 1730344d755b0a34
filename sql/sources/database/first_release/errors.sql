select
    errors.* exclude (position),
    coalesce(errors.position, 0) as position,
    nodes.node
from old.errors as errors
inner join upgraded.nodes as nodes using (application, tenant_id, root_execution_id, execution_id)
