-- What executions spent past their workflow's usual number of model calls, where they made over three times as many.
-- The usual number is the median. Where the cost of each call is not known, all count as equally dear.
with counts as (
    select
        application,
        workflow,
        model_calls,
        sum(sum(executions)) over (partition by application, workflow order by model_calls) as with_no_more,
        sum(sum(executions)) over (partition by application, workflow) as all_executions
    from facts.spend_by_call
    where call_number is null
    group by application, workflow, model_calls
),

usual as (
    select
        application,
        workflow,
        min(model_calls) as usual_calls
    from counts
    where 2 * with_no_more >= all_executions
    group by all
),

loops as (
    select
        application,
        workflow,
        model_calls,
        usual_calls,
        sum(executions) as executions,
        sum(if(call_number > usual_calls, usd, 0)) as numbered_usd,
        sum(if(call_number is null, usd, 0)) as other_usd,
        flatten(list(dearest)) as dearest
    from facts.spend_by_call
    inner join usual using (application, workflow)
    where model_calls > 3 * usual_calls
    group by all
)

select
    application,
    workflow,
    sum(numbered_usd + (other_usd::double * (1 - usual_calls / model_calls))::decimal(38, 12))::double as usd,
    sum(executions)::bigint as executions,
    list_transform(list_reverse_sort(flatten(list(dearest)))[:3], lambda run: run['execution_id']) as examples
from loops
group by application, workflow
