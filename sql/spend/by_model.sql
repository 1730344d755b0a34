-- Each application's calls of each model, the dearest first.
select
    application,
    model_name as model,
    sum(calls) as calls,
    sum(unpriced_calls) as unpriced_calls,
    coalesce(sum(input_tokens), 0)::hugeint as input_tokens,
    coalesce(sum(output_tokens), 0)::hugeint as output_tokens,
    sum(usd)::double as spend_usd
from staging.cost_sums
where kind = 'model'
group by application, model_name
order by spend_usd desc, application asc, model_name asc
