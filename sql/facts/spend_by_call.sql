-- materialized
-- The root executions that called a model, summed by workflow and by their number of model calls.
-- A row with a `call_number` has what the calls of that number cost, in the executions that have a cost line for each.
-- The row without one counts all the executions, and has the own spend of the others.
-- An execution with three calls or fewer can be no loop, so its calls are not numbered.
with long_runs as (
    select
        node_id,
        model_calls
    from marts.own_spend
    where model_calls > 3
),

numbered as materialized (
    select
        lines.record_id,
        lines.application,
        lines.workflow,
        lines.cost_usd,
        long_runs.model_calls,
        row_number() over (partition by lines.record_id order by lines.position) as call_number
    from staging.cost_lines as lines
    inner join long_runs on lines.record_id = long_runs.node_id
    where lines.kind = 'model'
    qualify count(*) over (partition by lines.record_id) = long_runs.model_calls
)

select  -- noqa: AM07
    executions.application,
    executions.workflow,
    executions.model_calls,
    count(*) as executions,
    sum(if(numbered.record_id is null, executions.own_spend_usd, 0)) as usd,
    max({ 'usd': executions.own_spend_usd, 'execution_id': executions.execution_id }, 3)
    filter (where executions.model_calls > 3) as dearest
from marts.own_spend as executions
left join numbered on executions.node_id = numbered.record_id and numbered.call_number = 1
where executions.model_calls > 0
group by all
union all by name
select
    application,
    workflow,
    model_calls,
    call_number,
    sum(cost_usd) as usd
from numbered
group by all
