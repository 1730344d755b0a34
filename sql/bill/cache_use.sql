-- The hours of each of $steps, a JSON list of {number, application, workflow, step}, by model and oldest first.
with steps as (
    select unnest(
        $steps::json::struct(number int, application varchar, workflow varchar, step varchar)[], recursive := true
    )
)

select
    steps.number,
    hours.hour_ms,
    hours.model_name,
    max(hours.last_ms) as last_ms,
    sum(hours.executions)::bigint as executions,
    sum(hours.input_tokens) as input_tokens,
    sum(hours.cached_tokens) as cached_tokens,
    sum(hours.output_tokens) as output_tokens,
    sum(hours.usd)::double as usd
from facts.hourly_cache_use as hours
inner join steps
    on
        hours.application = steps.application
        and hours.workflow = steps.workflow
        and hours.step is not distinct from steps.step
group by all
order by steps.number, hours.hour_ms, hours.model_name
