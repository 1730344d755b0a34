-- The spend of each group and workflow, by application, step, kind and model. A row with no kind has all that the
-- application spent itself, and what it passed on of its bills. `products` has what a fit of prices needs: with u, c
-- and o for uncached input, cached input and output, and d for dollars, the sums of uu, uc, uo, cc, co, oo, ud, cd, od.
with lines as (
    select
        spenders.*,
        costs.caller as step,
        costs.kind,
        costs.model_name,
        costs.cost_usd as usd,
        coalesce(costs.cache_read_tokens, 0)::hugeint as c,
        greatest(coalesce(costs.input_tokens, 0) - c, 0) as u,
        coalesce(costs.output_tokens, 0)::hugeint as o,
        greatest(least(round(usd::double * 1e9), 1e15), 0)::hugeint as d  -- bounded, so that no product overflows
    from staging.cost_lines as costs
    inner join spenders on costs.record_id = spenders.node_id
)

select  -- noqa: AM07
    number,
    entry_application,
    workflow,
    application,
    step,
    kind,
    model_name as model,
    count(*)::double as calls,
    [sum(u)::double, sum(c)::double, sum(o)::double] as tokens,
    sum(usd)::double as usd,
    [
        sum(u * u), sum(u * c), sum(u * o), sum(c * c), sum(c * o), sum(o * o), sum(u * d), sum(c * d), sum(o * d)
    ]::double[] as products
from lines
group by all
union all by name
select
    number,
    entry_application,
    workflow,
    application,
    sum(own_spend_usd)::double as usd,
    sum(passed_on_usd)::double as passed_on_usd
from spenders
group by all
