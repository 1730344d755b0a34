-- One row per execution that was read from an export made with --raw-records, with the columns of `raw_records`.
with kept as (
    select
        executions.*,
        file_names.file,
        executions.node_id >> 32 as part
    from staging.placed_executions as executions
    inner join given.file_names as file_names on executions.file_number = file_names.file_number
)

select
    application,
    tenant_id,
    execution_id,
    execution_id as root_execution_id,
    kept.workflow,
    kept.status,
    kept.started_at,
    kept.file,
    kept.line_number as line,
    raw_records.record::varchar as record
from database.raw_records as raw_records
inner join kept using (part, application, tenant_id, execution_id)
