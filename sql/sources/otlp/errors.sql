-- The rows of flat.errors. An error from spans has no causes: its code is already the innermost.
with errors as (
    select
        start_id,
        0 as position,
        'execution' as source,
        code,
        message
    from otlp.execution_errors
    union all
    select
        calls.start_id,
        calls.position,
        'step' as source,
        coalesce(failures.code, 'unknown') as code,
        failures.message
    from otlp.model_calls as calls
    inner join otlp.failures as failures on calls.node_id = failures.node_id
    union all
    select
        start_id,
        position,
        'tool_call' as source,
        error_code as code,
        error_message as message
    from otlp.actions
    where error_code is not null
)

select
    owners.node_id,
    owners.part,
    errors.* exclude (start_id),
    0 as depth
from otlp.owners as owners
inner join errors on owners.start_id = errors.start_id
where not owners.is_recorded
