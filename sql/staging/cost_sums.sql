-- materialized
-- The costs summed by application, day, kind and model, so that they are read once.
-- Bills and unpriced calls keep their record, whose own spend they bear on.
select
    application,
    day,
    kind,
    model,
    model_name,
    if(kind = 'bill' or is_unpriced, record_id, null) as record_id,
    count(*) as calls,
    count(*) filter (where is_unpriced) as unpriced_calls,
    sum(input_tokens)::decimal(38, 0) as input_tokens,
    sum(output_tokens)::decimal(38, 0) as output_tokens,
    sum(cost_usd) as usd
from staging.cost_lines
group by all
