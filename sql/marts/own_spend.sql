-- The executions, each with its own spend, which adds up over any of them to what they cost.
select
    executions.*,
    make_timestamp(epoch_us(executions.started_at))::date as day,
    coalesce(passed.passed_on_usd, 0) as passed_on_usd,
    executions.spend_usd - coalesce(passed.passed_on_usd, 0) as own_spend_usd,
    coalesce(passed.unpriced_calls, 0) as unpriced_calls
from staging.executions as executions
left join staging.passed_on as passed on executions.node_id = passed.record_id
