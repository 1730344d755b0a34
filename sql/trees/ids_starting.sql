-- The first few ids, of root and child executions, that start with $start. An id that is just $start sorts first.
select distinct execution_id
from staging.nodes
where
    starts_with(execution_id, $start)
    and application = coalesce($application, application)
    and tenant_id = coalesce($tenant_id, tenant_id)
order by execution_id
limit $most
