-- The original JSON line of one record, if it was read from an export that was made with --raw-records.
select record::varchar as record
from database.raw_records
where part = $node_id >> 32 and application = $application and tenant_id = $tenant_id and execution_id = $execution_id
