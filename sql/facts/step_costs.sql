-- materialized
-- One row per root execution, step, kind of cost and model, with the sums of its cost lines. A step is what the lines
-- call their caller. Its prompt is known only where the execution ran that step with a single prompt.
with prompts as (
    select
        record_id,
        component,
        if(min(prompt_hash) = max(prompt_hash), min(prompt_hash), null) as prompt_hash
    from staging.steps
    where prompt_hash is not null
    group by record_id, component
),

sums as (
    select
        record_id,
        application,
        caller as step,
        kind,
        model_name,
        count(*)::int as calls,
        (count(*) filter (where is_unpriced))::int as unpriced_calls,
        coalesce(sum(input_tokens), 0)::double as input_tokens,
        coalesce(sum(output_tokens), 0)::double as output_tokens,
        coalesce(sum(cache_read_tokens), 0)::double as cache_read_tokens,
        sum(cost_usd) as usd
    from staging.cost_lines
    group by all
)

select
    sums.*,
    prompts.prompt_hash
from sums
left join prompts on sums.record_id = prompts.record_id and sums.step = prompts.component
