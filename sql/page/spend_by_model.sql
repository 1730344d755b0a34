-- Model calls by model: in all, for each application, and for each UTC day. The costliest come first.
-- A tool's line is a fee or a remote execution's bill, which that execution's own trace already holds.
with model_calls as (
    select
        application,
        day,
        model,
        count(*) as calls,
        sum(input_tokens) as input_tokens,
        sum(output_tokens) as output_tokens,
        sum(cost_usd) as usd
    from staging.costs
    where cost_source is distinct from 'tool'
    group by all
)

select
    application,
    day::varchar as day_text,
    model,
    sum(calls) as calls,
    sum(input_tokens) as input_tokens,
    sum(output_tokens) as output_tokens,
    sum(usd)::double as spend_usd
from model_calls
group by grouping sets ((model), (application, model), (day, model))
order by spend_usd desc, model asc, application asc, day_text asc
