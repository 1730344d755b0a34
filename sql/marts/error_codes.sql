-- One row per application and limit or mesh code, with the root executions whose error or its causes have it.
select
    executions.application,
    errors.code,
    count(distinct errors.node_id) as executions
from parts.errors as errors
inner join staging.executions as executions on errors.node_id = executions.node_id
where errors.source = 'execution' and (starts_with(errors.code, 'limit.') or starts_with(errors.code, 'mesh.'))
group by all
