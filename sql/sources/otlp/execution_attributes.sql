-- One row per execution that counts and key of an attribute.
select
    executions.application,
    executions.tenant_id,
    executions.execution_id,
    attributes.key,
    attributes.value,
    attributes.source
from otlp.attributes as attributes
inner join otlp.owners as owners on attributes.start_id = owners.start_id
inner join staging.executions as executions on owners.record_id = executions.node_id
-- Several executions of spans may belong to one record.
qualify row_number() over (
    partition by executions.node_id, attributes.key order by attributes.value, attributes.source
) = 1
