-- What is under one execution comes in the order of a tree: its children, then its calls' receivers, oldest first.
select
    node_id,
    under_id
from staging.branches
order by call_position nulls first, record_started_at, record_execution_id, application, tenant_id, node_id
