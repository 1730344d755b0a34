-- materialized
-- One row per root execution with a bill or an unpriced call, with how much of its spend other records count too.
-- Say that desk books $1.00, of which $0.60 is billing's bill, and billing's own record shows the $0.60. Then desk has
-- passed on $0.60. If billing's record showed only $0.50, that is all that desk would pass on.
with received as (
    select
        callers.record_id,
        'a2a:' || receivers.application as model,
        sum(receivers.spend_usd) as usd
    from marts.tree_nodes as receivers
    inner join staging.branches as callers on receivers.under_id = callers.node_id
    where receivers.depth > 0 and receivers.node_id = receivers.record_id
    group by all
)

select
    costs.record_id,
    sum(if(costs.kind = 'bill' and received.usd is not null, least(costs.usd, received.usd), 0)) as passed_on_usd,
    sum(costs.unpriced_calls)::bigint as unpriced_calls
from staging.cost_sums as costs
left join received on costs.record_id = received.record_id and costs.model = received.model
where costs.record_id is not null
group by costs.record_id
