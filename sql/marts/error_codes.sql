-- One row per application and limit or mesh code, with the root executions whose error or its causes have it.
select
    executions.application,
    errors.code,
    count(distinct errors.node_id) as executions
from staging.executions as executions
inner join flat.errors as errors on executions.node_id = errors.node_id
where errors.source = 'execution' and (starts_with(errors.code, 'limit.') or starts_with(errors.code, 'mesh.'))
group by all
