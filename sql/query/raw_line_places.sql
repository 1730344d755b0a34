-- One row per execution, without duplicates, with the position of its line in its file. The rows are in reading order.
select
    executions.application,
    executions.tenant_id,
    executions.execution_id,
    executions.execution_id as root_execution_id,
    executions.workflow,
    executions.status,
    executions.started_at,
    file_names.file,
    executions.line_number as line,
    executions.file_number,
    executions.byte_offset,
    executions.byte_length
from staging.placed_executions as executions
inner join given.file_names as file_names on executions.file_number = file_names.file_number
where executions.byte_offset is not null  -- An execution from spans or from an export has no line to read.
order by executions.file_number, executions.byte_offset
