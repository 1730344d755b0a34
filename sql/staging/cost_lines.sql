-- The costs, each with its kind: a `model` call, a `tool` fee, or the `bill` of another application.
-- model_name is null for what is no model. An unpriced line says 0, which means that its cost is not known.
select
    *,
    case
        when coalesce(cost_source, '') != 'tool' then 'model'
        when starts_with(model, 'a2a:') then 'bill'
        else 'tool'
    end as kind,
    if(kind = 'model', nullif(model, 'unknown'), null) as model_name,
    coalesce(cost_source in ('unpriced', 'unknown'), false) as is_unpriced
from staging.costs
