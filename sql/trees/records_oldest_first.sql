select node_id
from staging.branches
where node_id = record_id
order by record_started_at, execution_id, application, tenant_id
