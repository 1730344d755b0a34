-- The id of an execution for each of $starts, a JSON list of {number, application, workflow, started_ms}, newest first.
with starts as (
    select unnest(
        $starts::json::struct(number int, application varchar, workflow varchar, started_ms bigint)[], recursive := true
    )
)

select
    starts.number,
    min(executions.execution_id) as execution_id
from marts.own_spend as executions
inner join starts
    on
        epoch_ms(executions.started_at) = starts.started_ms
        and executions.application = starts.application
        and executions.workflow = starts.workflow
group by starts.number, starts.started_ms
order by starts.number asc, starts.started_ms desc
