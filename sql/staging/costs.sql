-- One row per line of the spend.trace of a root execution that counts: a model call, a tool's fee or a remote bill.
select
    costs.* exclude (part, cost_usd),
    costs.cost_usd::decimal(38, 12) as cost_usd,
    make_timestamp(epoch_us(costs.record_started_at))::date as day
from flat.costs as costs
anti join staging.left_out as left_out on costs.record_id = left_out.record_id
