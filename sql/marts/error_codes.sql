-- The root executions whose error or its causes have a limit or mesh code, counted by application and that code.
select
    executions.application,
    errors.code,
    count(distinct errors.node_id) as executions
from staging.executions as executions
inner join flat.errors as errors on executions.node_id = errors.node_id
where errors.source = 'execution' and (starts_with(errors.code, 'limit.') or starts_with(errors.code, 'mesh.'))
group by all
