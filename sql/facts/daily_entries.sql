-- materialized
-- The root executions and their own spend, summed by application, UTC day and the entry of their requests.
-- An orphan is an execution whose caller is not among the inputs. It counts as a request of its own.
select
    application,
    day,
    entry_application,
    entry,
    count(*) as executions,
    count(*) filter (where is_request) as requests,
    count(*) filter (where is_request and origin_application is not null) as orphans,
    sum(unpriced_calls)::bigint as unpriced_calls,
    sum(own_spend_usd) as usd,
    sum(passed_on_usd) as passed_on_usd,
    sum(own_spend_usd + passed_on_usd) filter (where is_request and origin_application is not null) as orphans_usd
from marts.own_spend
group by all
