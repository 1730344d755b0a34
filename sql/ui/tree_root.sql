-- The oldest listed tree whose root has this id.
select root_id
from marts.trees
where is_listed and execution_id = $execution_id
order by started_at, application, tenant_id
limit 1
