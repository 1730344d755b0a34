-- The first few ids, of root and child executions, that start with $start. An id that is just $start sorts first.
-- The executions `<trace>:<span>` of one trace count as one id, the trace's, unless $start reaches into the span's id.
select distinct if(length($start) <= 32 and execution_id ~ '[0-9a-f]{32}:.{16}', execution_id[:32], execution_id) as id
from staging.nodes
where
    starts_with(execution_id, $start)
    and application = coalesce($application, application)
    and tenant_id = coalesce($tenant_id, tenant_id)
order by id
limit $most
