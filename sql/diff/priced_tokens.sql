-- What each application's priced model calls took, and what they cost.
select
    application,
    (coalesce(sum(input_tokens), 0) + coalesce(sum(output_tokens), 0))::double as tokens,
    sum(usd)::double as usd
from staging.cost_sums
where kind = 'model' and unpriced_calls = 0
group by application
